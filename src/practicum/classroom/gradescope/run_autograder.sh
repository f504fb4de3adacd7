#!/usr/bin/env bash
# Gradescope runs a copy of this from /autograder, which holds source/, submission/ and results/.
set -euo pipefail
cd "$(dirname "$0")"
[ -d source ] || cd ..
python="${PRACTICUM_ENVIRONMENT:-/opt/practicum}/bin/python"
[ -x "$python" ] || python=python3
PYTHONPATH="$PWD/source/packages" exec "$python" -m practicum.classroom.gradescope.autograder
