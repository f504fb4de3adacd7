"""Whether a lab's latest run still stands for what is in the workspace."""

from practicum.grading.results import RunRecord
from practicum.submission.members import Member, read_member
from practicum.submission.state import EVIDENCE, SUMMARY, load_record, logs_to_hand_in
from practicum.support.errors import PracticumError
from practicum.support.files import is_contained, is_link
from practicum.support.litter import is_litter
from practicum.workspace.inputs import file_digest, hash_inputs
from practicum.workspace.paths import Lab, Workspace

TEST_AGAIN = "Run the full test again, then package."
_PARTIAL_RUNS = {
    "running": "did not finish",
    "continued": "skipped the steps that had passed before (--continue)",
    "single-case": "covered only one step (--case)",
}


def packageable_run(workspace: Workspace, lab: Lab) -> tuple[RunRecord, list[Member]]:
    """The latest run with its result and log files, or a PracticumError that says what to do."""
    again = f"Run `practicum test {lab.id}`, then package."
    record = _complete_run(workspace, lab, again)
    if changes := changed_inputs(workspace, record):
        more = f" (and {len(changes) - 5} more)" if len(changes) > 5 else ""
        raise PracticumError(f"After the test run, {', '.join(changes[:5])}{more}.", again)
    paths = {name: lab.results / name for name in (EVIDENCE, SUMMARY)}
    paths |= {name: lab.logs / name for name in logs_to_hand_in(record)}
    members = []
    for name, path in paths.items():
        if name not in record.submission_digests:
            raise _never_written(workspace.relative(path), name, lab)
        members.append(member := read_member(workspace, name, path, again))
        if file_digest(member.data) != record.submission_digests[name]:
            raise PracticumError(f"{member.source} changed after the test run.", again)
    return record, members


def _complete_run(workspace: Workspace, lab: Lab, again: str) -> RunRecord:
    if not workspace.checked(lab.state_file).exists():
        raise PracticumError(f"{lab.id} has not been tested yet.", again)
    record = load_record(lab)
    if record and record.mode != "full":
        raise PracticumError(f"The last test run of {lab.id} {_PARTIAL_RUNS[record.mode]}.", again)
    if not record or record.lab_id.casefold() != lab.id.casefold() or not _stays_inside(record):
        raise PracticumError(f"The record of {lab.id}'s last test run cannot be read.", again)
    if ungraded := next((step for step in record.steps.values() if not step.graded), None):
        why = ungraded.infrastructure_error or ""
        raise PracticumError(f"{ungraded.id} could not be graded. {why}".strip(), again)
    if not record.submission_ready:
        said = " ".join(record.warnings) or "Your files changed during the test run."
        raise PracticumError(said, again)
    return record


def _stays_inside(record: RunRecord) -> bool:
    opened = [record.scenario_path, *filter(None, [record.harness_name])]
    return all(map(is_contained, opened + record.submission_artifacts))


def changed_inputs(workspace: Workspace, record: RunRecord) -> list[str]:
    """What has happened to the run's inputs since, in words."""
    if not _stays_inside(record):
        return ["its record was altered"]
    scenario = workspace.checked(workspace.root / record.scenario_path)
    if not scenario.is_file():
        return [f"{record.scenario_path} was removed"]
    harness = [workspace.root / record.harness_name] if record.harness_name else []
    now = hash_inputs(workspace, scenario, harness, skip_links=True)
    then = record.assessment_inputs
    changes = [
        f"{name} {'changed' if name in then else 'was added'}"
        for name in now
        if now[name] != then.get(name)
    ]
    # cit-course-tools hashed some files that we pass over, and an upgrade changes no score.
    for name in sorted(then.keys() - now.keys() - {"package_version"}):
        path = workspace.root / name
        if not is_litter(path.name) and (is_link(path) or not path.is_file()):
            changes.append(f"{name} was removed")
    return changes


def _never_written(source: str, name: str, lab: Lab) -> PracticumError:
    return PracticumError(
        f"This lab hands in {source}, but your harness did not write it in the last test run.",
        f"Have the harness write {name} in context.artifacts_directory; if it should already, "
        f"fix the first failure in labs/{lab.id}/results/{SUMMARY}. Then run `practicum test "
        f"{lab.id}`. The steps need not all pass: once the file is written, you can package.",
    )
