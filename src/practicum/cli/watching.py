"""`test --watch`: tests again whenever the work is saved."""

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click

from practicum.cli.failures import plain_failures
from practicum.runner.standby import Standby
from practicum.submission.assessment import Assessment, TestOptions
from practicum.support.errors import PracticumError
from practicum.support.terminal import printable
from practicum.tui.changes import Stamps, changed, stamps
from practicum.workspace.paths import Workspace

_POLL_SECONDS = 0.03
#: A project with many files is looked at less often, so that watching stays cheap.
_REST_PER_LOOK = 20


def keep_testing(
    workspace: Workspace,
    scenario: str | None,
    options: TestOptions,
    run: Callable[[Assessment], object],
) -> None:
    """Returns after Ctrl+C. A run that cannot start says why, and the next save tries again."""
    _, scenario_file = workspace.scenario(scenario)
    named = [scenario_file, *([workspace.locate(options.harness)] if options.harness else [])]

    def look() -> Stamps:
        return stamps(workspace, named)

    def test() -> None:
        assessment = Assessment(workspace, scenario, options, standby.open)
        provided[:] = (workspace.project / name for name in assessment.scenario.suite.provided)
        run(assessment)

    rewritten: list[Path] = []
    #: The run itself puts these back, and says so. Another run would wipe that off the screen.
    provided: list[Path] = []
    with suppress(KeyboardInterrupt), Standby() as standby:
        while True:
            before = look()
            _attempt(test)
            after = look()
            # A save during the run counts. A file that every run rewrites is the harness's own.
            touched = (path for path in changed(before, after) if path not in provided)
            earlier, rewritten = rewritten, [path for path in touched if path in before]
            saved = [path for path in rewritten if path.suffix == ".py" or path not in earlier]
            if not saved:
                _attempt(standby.get_ready)
                click.secho("\nWatching for changes. Ctrl+C stops.", dim=True, err=True)
                saved = _next_save(after, look)
            if sys.stdout.isatty():
                click.clear()
            news = f"{time.strftime('%H:%M:%S')} {workspace.relative(saved[0])} changed.\n"
            click.secho(printable(news), dim=True, err=True)


def _attempt(test: Callable[[], object]) -> None:
    try:
        test()
    except BrokenPipeError:
        raise
    except (PracticumError, OSError):
        with suppress(SystemExit), plain_failures(2):
            raise


def _next_save(before: Stamps, look: Callable[[], Stamps]) -> list[Path]:
    """Waits until the files rest, since an editor may save in several steps."""
    latest, rest = before, _POLL_SECONDS
    while True:
        time.sleep(rest)
        started = time.thread_time()
        previous, latest = latest, look()
        rest = max(_POLL_SECONDS, _REST_PER_LOOK * (time.thread_time() - started))
        if latest == previous and (paths := changed(before, latest)):
            return paths
