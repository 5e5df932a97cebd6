"""Run the benchmarks on a folder of evaluation sets. docs/measurements.md describes the sets."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SPEED = ("peers", "api", "commands", "corpus", "window", "stalls", "long", "live")
ACCURACY = ("accuracy", "formats", "separation", "refined")
# These would hold the peers' BLAS to an older processor's kernels, and make every launch compile its Python again.
_UNSET = ("OPENBLAS_", "PYTHONDONTWRITEBYTECODE")


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("sets", type=Path, help="the folder of sets; banks made from them are kept in it")
    parser.add_argument("parts", nargs="*", help=f"default: all of {', '.join(SPEED + ACCURACY)}")
    arguments = parser.parse_args()
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_UNSET)}
    failed = False
    for part in arguments.parts or SPEED + ACCURACY:
        if part not in SPEED + ACCURACY:
            parser.error(f"there is no part called {part}")
        print(f"\n## {part}", flush=True)
        code = f"import sys; from benchmarks import sets, {part}; {part}.measure(sets.Sets(sys.argv[1]))"
        with tempfile.TemporaryDirectory() as home:
            command = [sys.executable, "-c", code, str(arguments.sets)]
            failed |= subprocess.call(command, env=environment | {"MSID_HOME": home}) != 0
    return failed


if __name__ == "__main__":
    sys.exit(main())
