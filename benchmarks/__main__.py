"""Run benchmarks, keep their figures in benchmarks/results, and write docs/results.md from them."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import PARTS, page

# These would hold the peers' BLAS to an older processor's kernels, and make every launch compile its Python again.
_UNSET = ("OPENBLAS_", "PYTHONDONTWRITEBYTECODE")
_RUN = "import sys; from benchmarks.report import run_part; run_part(*sys.argv[1:])"


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("speech", type=Path, help="the folder of corpora: librispeech/, surroundings/ and ami/")
    parser.add_argument("work", type=Path, help="a folder for the sets and banks that are made from them")
    parser.add_argument("parts", nargs="*", metavar="part", help=f"default: all of {', '.join(PARTS)}")
    parser.add_argument("--results", type=Path, help="keep the figures in this folder instead, and leave the page")
    arguments = parser.parse_intermixed_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part called {' or '.join(unknown)}")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(_UNSET)}
    failed = []
    for part in arguments.parts or PARTS:
        started, folders = time.monotonic(), (arguments.speech, arguments.work, arguments.results or page.RESULTS)
        with tempfile.TemporaryDirectory() as home:
            if subprocess.call([sys.executable, "-c", _RUN, part, *folders], env=environment | {"MSID_HOME": home}):
                failed.append(part)
        print(f"({part} took {time.monotonic() - started:.0f} s.)", flush=True)
        if not arguments.results:
            page.write()
    if failed:
        print(f"Failed, so any earlier figures were removed: {', '.join(failed)}", file=sys.stderr)
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
