"""What a chat needs of its model."""

from abc import ABC, abstractmethod

from practicum.grading.plan import plan
from practicum.runner.programs import Job
from practicum.scenario.graph import Scenario, Step
from practicum.server.http import Service


class Model(ABC):
    session_id: str
    #: One sentence that tells the person what they are talking to.
    introduction: str

    def __init__(self, scenario: Scenario, name: str) -> None:
        #: The lab whose prompts, data and tools are on offer.
        self.scenario = scenario
        self.name = name

    @abstractmethod
    def service(self) -> Service: ...

    @abstractmethod
    def begin(self, prompt: str) -> None:
        """The program is about to be given this prompt."""

    def steps(self) -> list[Step]:
        """Those whose prompts can be offered now."""
        return [step for step in plan(self.scenario) if step.entry and not step.hidden]

    def adjusted(self, job: Job) -> Job:
        """From the job that a test would give the program."""
        return job
