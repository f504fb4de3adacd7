import gc
import os
import signal
from contextlib import ExitStack

from practicum.workspace.paths import Workspace


def open_workbench(workspace: Workspace) -> int:
    """Returns the exit code, once the person has left."""
    gc.disable()  # loading Textual makes many objects and no garbage
    from practicum.tui.app import WorkbenchApp
    from practicum.tui.editor.control import ID_VARIABLE, Mailbox

    gc.freeze()
    gc.enable()
    instance = os.environ.get(ID_VARIABLE)
    mailbox = Mailbox(workspace, instance) if instance else None
    app = WorkbenchApp(workspace, mailbox)
    # When the window is closed, tests are stopped and answers saved, as they are by `q`.
    for name in {"SIGTERM", "SIGHUP"} & set(dir(signal)):
        signal.signal(getattr(signal, name), lambda *_: app.call_later(app.exit))
    with ExitStack() as running:
        if mailbox:
            mailbox.open()
            running.callback(mailbox.close)
        app.run()
    return app.return_code or 0
