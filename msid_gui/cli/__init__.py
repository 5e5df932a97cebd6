"""The `msid` command."""

import io
import os
import sys
from collections.abc import Sequence

from msid_core.errors import MsidError
from msid_gui.cli.arguments import parse

_INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a redirected stream a code page without λ, − or most names.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = parse(sys.argv[1:] if argv is None else argv)
    try:
        # Imported late, so that --help loads neither NumPy nor Qt, and the commands don't load Qt.
        if arguments.command is None:
            from msid_gui.app import run

            return run(arguments.file, arguments.bank)
        from msid_gui.cli.commands import COMMANDS

        return COMMANDS[arguments.command](arguments)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (MsidError, OSError) as error:
        print(f"msid: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
