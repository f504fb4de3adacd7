"""Runs every benchmark, or those named: python benchmarks [NAME ...]"""

import subprocess
import sys
from pathlib import Path

from _support import ENVIRONMENT

scripts = {path.stem: path for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))}
if unknown := set(sys.argv[1:]) - scripts.keys():
    sys.exit(f"There is no {', '.join(unknown)}. Choose from: {', '.join(scripts)}.")
failed = []
for name in sys.argv[1:] or scripts:
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, scripts[name]], env=ENVIRONMENT).returncode:
        failed.append(name)
sys.exit(f"These did not finish: {', '.join(failed)}." if failed else 0)
