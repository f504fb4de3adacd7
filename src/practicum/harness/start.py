"""The script that the grader starts in the student's interpreter, where Practicum may be absent.

start.py spawn [LIBRARY ...]             one worker, which imports these while it waits for its job
start.py debug JOB_FILE                  one worker, whose input is the terminal
start.py fork CHANNEL [LIBRARY ...]      a fork supervisor on that socket
start.py keep CHANNEL                    the same, as the first process of a sandbox
start.py template CHANNEL [LIBRARY ...]  forks such sandboxes
start.py browser ...                     a browser, under the first process of a sandbox
"""

import os
import sys
from importlib.machinery import PathFinder

_PACKAGES = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


class _OurPackages:
    """Makes two packages importable, and nothing else that is installed beside them."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> object:
        ours = name in ("practicum", "cit_course_tools")
        return PathFinder.find_spec(name, [_PACKAGES]) if ours else None


def main(mode: str, *arguments: str) -> None:
    if sys.version_info < (3, 10):  # noqa: UP036  (this is the student's interpreter)
        sys.exit("A harness needs Python 3.10 or newer, and " + sys.executable + " is older.")
    del sys.path[0]
    sys.meta_path.insert(0, _OurPackages)  # type: ignore[arg-type]
    from practicum.harness.worker import work, work_at_terminal

    if mode == "browser" and sys.platform == "linux":
        from practicum.harness.sandbox.browser import run_browser

        run_browser(*arguments)
    if mode == "spawn":
        work(arguments)
    elif mode == "debug":
        work_at_terminal(arguments[0])
    else:
        _supervise(mode, int(arguments[0]), arguments[1:])
        work(())


def _supervise(mode: str, descriptor: int, libraries: "tuple[str, ...]") -> None:
    """Returns only in a new worker."""
    if sys.platform == "linux":
        import socket

        channel = socket.socket(fileno=descriptor)
        if mode == "fork":
            from practicum.harness.fork_server import ForkSupervisor

            ForkSupervisor(channel).serve(libraries)
            return
        from practicum.harness.sandbox.supervisor import SandboxSupervisor
        from practicum.harness.sandbox.template import serve_sandboxes

        if mode == "template":
            channel = serve_sandboxes(channel, libraries)
        supervisor = SandboxSupervisor(channel)
        supervisor.serve(supervisor.libraries)


if __name__ == "__main__":
    main(*sys.argv[1:])
