from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from practicum.support.errors import PracticumError


@contextmanager
def exclusively(path: Path, busy: str, wait: float = 0) -> Iterator[None]:
    """Hold a lock that the system frees if we die. `busy` is the error if another keeps it
    for more than `wait` seconds."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(path).acquire(timeout=wait)
    except Timeout:
        raise PracticumError(busy, "Wait for that to finish, or stop it.") from None
    with held:
        yield
