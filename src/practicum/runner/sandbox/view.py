"""What of this machine's files a sandbox shows, as arguments for bubblewrap. All is read-only."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import practicum.harness
from practicum.runner.interpreter import Interpreter

#: Where the harness's side of Practicum is shown.
KIT = "/run/practicum"
_SYSTEM = ["usr", "bin", "sbin", "lib", "lib32", "lib64", "nix/store"]
_SETTINGS = ["ld.so.cache", "alternatives", "localtime", "ssl/certs", "pki/tls/certs", "java*"]
_SETTINGS += ["pki/ca-trust"]
# Not a whole prefix: `python -m venv .` makes one of the instructor's own folder.
_OF_A_PREFIX = ["bin", "lib", "lib64", "pyvenv.cfg"]
_INSTALLED_COPIES = [
    "lib*/python3*/*-packages/practicum",
    "local/lib*/python3*/*-packages/practicum",
]
_MAX_LINKS = 40


class View(NamedTuple):
    #: Each place in the sandbox, and the real file or folder that is shown there.
    shown: dict[Path, Path]
    #: Each place that holds a link, and its target.
    links: dict[Path, str]
    #: Places inside what is shown that are covered up, and whether each is a folder.
    covered: dict[Path, bool]

    def arguments(self) -> list[str]:
        mounts = {place: ["--ro-bind", str(real)] for place, real in self.shown.items()}
        mounts |= {place: ["--symlink", target] for place, target in self.links.items()}
        for place, is_folder in self.covered.items():
            mounts[place] = ["--tmpfs"] if is_folder else ["--ro-bind", os.devnull]
        # Outermost first: an interpreter may lie inside a covered folder.
        words = [word for place in sorted(mounts) for word in (*mounts[place], str(place))]
        folders = (place for place, is_folder in self.covered.items() if is_folder)
        return words + [word for place in folders for word in ("--remount-ro", str(place))]


def view_for(
    interpreter: Interpreter, kit: Path, programs: Iterable[Path], private: Iterable[Path]
) -> View:
    """`private` files and folders stay out of sight even if they lie inside what is shown."""
    system = [Path("/", name) for name in _SYSTEM]
    links = {place: os.readlink(place) for place in system if place.is_symlink()}
    prefixes = [Path(prefix) for prefix in interpreter.prefixes]
    wanted = [place for place in system if place not in links]
    wanted += [place for name in _SETTINGS for place in Path("/etc").glob(name)]
    needed = [prefix / name for prefix in prefixes for name in _OF_A_PREFIX]
    needed += [*map(Path, interpreter.sites), Path(interpreter.executable).resolve(), *programs]
    needed += [place.resolve() for place in needed]
    secrets = {path.resolve() for path in (*private, *_our_copies(interpreter, prefixes))}
    view = View({Path(KIT): kit, Path("/etc/hosts"): kit / "hosts"}, links, {})
    for place in sorted({*wanted, *needed}):
        if place.exists() and not _is_in_sight(place, view):
            view.covered.pop(place, None)
            view.shown[place] = real = place.resolve()
            _cover(view, place, real, secrets)
    for hop in _links_to(Path(interpreter.executable)):
        if not _is_in_sight(hop, view):
            links[hop] = str(hop.resolve())
    return view


def _cover(view: View, place: Path, real: Path, secrets: set[Path]) -> None:
    for secret in sorted(secrets):
        if secret != real and secret.is_relative_to(real) and secret.exists():
            inside = place / secret.relative_to(real)
            if _is_in_sight(inside, view):
                view.covered[inside] = secret.is_dir()


def _is_in_sight(place: Path, view: View) -> bool:
    for folder in (place, *place.parents):
        if folder in view.covered:
            return False
        if folder in view.shown or folder in view.links:
            return True
    return False


def _our_copies(interpreter: Interpreter, prefixes: list[Path]) -> Iterator[Path]:
    """An installed Practicum holds the bundled course's hidden steps and references."""
    yield Path(practicum.harness.__file__).parents[1]
    yield from (Path(folder, "practicum") for folder in interpreter.sites)
    for prefix in {Path("/usr"), *prefixes}:
        for pattern in _INSTALLED_COPIES:
            yield from prefix.glob(pattern)


def _links_to(program: Path) -> Iterator[Path]:
    for _ in range(_MAX_LINKS):
        yield program
        if not program.is_symlink():
            return
        program = Path(os.path.normpath(program.parent / os.readlink(program)))
