"""Runs version 1 steps: each gets a new process and session, and its whole path."""

from collections.abc import Iterator
from functools import partial

from practicum.chat.reply import ApiError
from practicum.grading.checks.option_step import judge_option_step
from practicum.grading.conductors import PathConductor
from practicum.grading.evidence import Evidence
from practicum.grading.outcomes import Outcome, Run
from practicum.grading.plan import Step
from practicum.grading.results import unmarked
from practicum.grading.scoring import score_step
from practicum.grading.stage import Stage, evidence_records
from practicum.providers.api import to_json
from practicum.providers.body import parse_body
from practicum.runner.results import InfrastructureError, ProcessResult
from practicum.scenario.graph import Scenario
from practicum.server.gateway import chat_api
from practicum.server.sessions import Exchange


def run_option_steps(
    scenario: Scenario, steps: list[Step], stage: Stage | None, run: Run
) -> Iterator[Outcome]:
    """Without a stage, the built-in client stands in for a harness."""
    for step in steps:
        run.checkpoint()
        run.on_start(step)
        new_conductor = partial(PathConductor, scenario, step.path())
        try:
            if stage:
                conductor, left = stage.sit(new_conductor)
                evidence = _by_harness(conductor, left)
            else:
                evidence = _by_built_in_client(conductor := new_conductor())
        except InfrastructureError as error:
            yield Outcome(unmarked(step, "error", str(error)), [])
            continue
        result = score_step(step, judge_option_step(scenario, step, evidence), evidence)
        result.path = [earlier.option.id for earlier in conductor.steps]
        yield Outcome(result, evidence_records(conductor.records(), evidence.events), evidence)


def _by_harness(conductor: PathConductor, left: ProcessResult) -> Evidence:
    exchanges = [exchange for seen in conductor.exchanges for exchange in seen]
    reached = conductor.index == len(conductor.steps) - 1
    return Evidence(exchanges, left.ending, left.events, left.files, reached=reached)


def _by_built_in_client(conductor: PathConductor) -> Evidence:
    api, exchanges = chat_api(conductor), []
    try:
        while prompt := conductor.next_input():
            body = to_json({"model": conductor.scenario.model, "messages": [prompt["message"]]})
            exchanges.append(exchange := Exchange(conductor.default_session, body, 0.0))
            conductor.answer(exchange, api.decode(parse_body(body)), api, connected=False)
            conductor.finish(exchange, whole=True)
    except ApiError as refusal:
        message = f"The built-in client could not get through this step's path. {refusal}"
        raise InfrastructureError(message, "Name a harness with --harness.") from None
    return Evidence(exchanges, by_harness=False)
