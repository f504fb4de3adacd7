#!/usr/bin/env bash
# Runs this checkout on a Windows build of Python, under Wine. See docs/contributing.md.
#
#   scripts/wine.sh FOLDER setup [PYTHON_VERSION]   once; FOLDER must be new
#   scripts/wine.sh FOLDER run COMMAND...           such as `python -m pytest` or `practicum demo`
#   scripts/wine.sh FOLDER console                  a command prompt in this terminal
#   scripts/wine.sh FOLDER stop                     ends this folder's Windows processes
set -euo pipefail

usage() { sed -n '4,7s/^# *//p' "$0" >&2; exit 2; }
[ $# -ge 2 ] || usage
checkout=$(realpath "$(dirname "$0")/..")
folder=$(realpath -m "$1")
action=$2
shift 2
drive=$folder/prefix/drive_c

export WINEPREFIX=$folder/prefix WINEARCH=win64 WINEDEBUG=-all LANG=C.UTF-8
# Wine's own C library lacks functions that numpy needs. Microsoft's comes with Python.
export WINEDLLOVERRIDES='mscoree=;mshtml=;winedbg.exe=d;ucrtbase=n,b'
export WINEPATH='C:\venv\Scripts;C:\Python;C:\Python\Library\bin'
unset PYTHONDONTWRITEBYTECODE

# Under Wine, Python cannot start when its errors go straight to a file.
run() { wine "$@" </dev/null 2>&1 | cat; }

install_python() {
  micromamba create -q -y -r "$folder/mamba" --platform win-64 -p "$folder/python" \
    -c conda-forge "python=$1"
  # micromamba also writes a POSIX layout, and its lib/ would collide with Lib/.
  rm -rf "$folder/python/lib" "$folder/python/bin" "$folder/mamba"
  mv "$folder/python" "$drive/Python"
}

cover_gaps_in_wine() {
  # It cannot answer WMI queries; `platform` manages without them.
  rm -f "$drive/Python/DLLs/_wmi.pyd"
  # It has no CopyFile2 and no keep-alive options; shutil and the SDKs manage without.
  cat > "$drive/Python/Lib/sitecustomize.py" <<'END'
import _socket, _winapi
vars(_winapi).pop("CopyFile2", None)
for name in ("TCP_KEEPIDLE", "TCP_KEEPINTVL", "TCP_KEEPCNT"):
    vars(_socket).pop(name, None)
END
  # It reports success for a link and makes none. Windows refuses, unless in Developer Mode.
  cat >> "$drive/Python/Lib/sitecustomize.py" <<'END'
import os
def _refuse(*arguments, **options):
    raise OSError(22, "A required privilege is not held by the client", None, 1314)
os.symlink = _refuse
END
  # It has no bcryptprimitives.dll, from which wheels built with Rust take random bytes.
  printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' \
    > "$folder/prng.def"
  ld -m i386pep --shared -e 0 -o "$drive/windows/system32/bcryptprimitives.dll" "$folder/prng.def"
}

install_practicum() {
  local site=$drive/venv/Lib/site-packages
  run 'C:\Python\python.exe' -m venv --without-pip 'C:\venv'
  uv pip install -q --python-platform windows --python-version "$1" --only-binary :all: \
    --target "$site" -c "$checkout/constraints.txt" -r "$checkout/pyproject.toml" --extra dev \
    pip hatchling editables
  # Playwright's driver cannot start under Wine, and without it the browser's tests skip.
  rm -rf "${site:?}"/{bin,playwright,playwright-*}
  # Windows' own pip does this part, so that there is a real practicum.exe.
  run python -m pip --isolated --disable-pip-version-check install -q --no-index --no-deps \
    --no-build-isolation -e "$(winepath -w "$checkout" 2>/dev/null)"
  # A first import compiles the SDKs, which could outlast a step's time limit.
  run python -c 'import anthropic.resources, openai.resources'
}

case $action in
  setup)
    for program in wine ld uv micromamba; do
      command -v $program >/dev/null || { echo "Install $program first." >&2; exit 1; }
    done
    mkdir "$folder"
    wineboot -i >/dev/null 2>&1
    run winecfg -v win10
    install_python "${1:-3.13}"
    cover_gaps_in_wine
    install_practicum "${1:-3.13}"
    run practicum --version
    ;;
  run) run "$@" ;;
  console) exec wine cmd ;;
  stop) wineserver -k ;;
  *) usage ;;
esac
