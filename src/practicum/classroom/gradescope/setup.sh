#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder's image.
set -euo pipefail
umask 022
source="$(cd "$(dirname "$0")" && pwd)"
[ -f "$source/grader-requirements.txt" ] || source=/autograder/source
environment="${PRACTICUM_ENVIRONMENT:-/opt/practicum}"

if ! python3 -c 'import ensurepip' 2>/dev/null; then
    apt-get update
    apt-get install -y python3 python3-venv
fi
# Where the container allows no sandbox, or this one is too old, the autograder does without.
command -v bwrap >/dev/null || { apt-get update && apt-get install -y bubblewrap; } || true
if python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    python3 -m venv "$environment"
else
    # The image's Python is too old, so uv fetches a newer one.
    python3 -m venv "$environment-uv"
    "$environment-uv/bin/pip" install uv
    UV_PYTHON_INSTALL_DIR="$environment-python" "$environment-uv/bin/uv" venv --seed \
        --python 3.12 "$environment"
fi
"$environment/bin/pip" install -r "$source/grader-requirements.txt" -r "$source/requirements.txt"
if grep -q '^playwright' "$source/grader-requirements.txt"; then
    "$environment/bin/playwright" install --with-deps --only-shell chromium
fi
