"""A file that another program has open, which Windows can neither replace nor remove."""

import errno
import os
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch


@contextmanager
def held_open(path):
    """Other systems allow both, so there this process is given Windows' refusal."""

    def refusing(action):
        def attempt(*paths, **options):
            if path in map(Path, paths):
                raise PermissionError(errno.EACCES, "Access is denied", str(paths[0]))
            return action(*paths, **options)

        return attempt

    if sys.platform == "win32":
        with path.open("rb"):
            yield
    else:
        with patch.multiple(os, replace=refusing(os.replace), unlink=refusing(os.unlink)):
            yield
