"""The command line's grammar."""

import glob
import os
from argparse import Action, ArgumentParser, ArgumentTypeError, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from pathlib import Path

from msid_core.errors import ParameterError
from msid_core.parameters import Parameters, parse_gains, parse_number

_SUMMARIES = {
    "enroll": "add each subfolder of DIR to a bank as a speaker, or the talkers of a labelled FILE",
    "discover": "find the voices of a FILE, and add them to a bank",
    "identify": "say who is speaking in each FILE",
    "evaluate": "score a folder of mixtures against their truth",
    "score": "score who spoke when in a FILE or folder against reference labels",
    "plot": "draw a FILE's analysis as a figure, or export its scores or labels",
    "separate": "save each talker of a FILE alone",
    "mix": "write an SSC-style test set from clean speech",
    "reproduce": "measure the paper's Tables 1 and 3 to 6 on a corpus",
    "librispeech": "download real voices, enrol them and make test mixtures",
    "download": "get the segmentation model, which tells turns from overlap",
}
_ANSWERING = ("identify", "evaluate", "score", "plot", "separate")


def parse(argv: Sequence[str]) -> Namespace:
    if not argv or argv[0] not in _SUMMARIES:
        return _window_parser().parse_args(argv)
    parser = _command_parser(argv[0])
    arguments = parser.parse_intermixed_args(argv[1:])
    if "gamma" in arguments:
        try:
            given = {name: getattr(arguments, name) for name in vars(Parameters()) if name in arguments}
            arguments.parameters = Parameters(**given)
        except ParameterError as error:
            parser.error(str(error))
    if "files" in arguments:
        arguments.files = [file for pattern in arguments.files for file in _expanded(pattern)]
    return arguments


def _method(name: str) -> str:
    """Checked here, since listing the methods as choices would make --help load them all."""
    try:
        return Parameters(method=name).method
    except ParameterError as error:
        raise ArgumentTypeError(str(error)) from error


def _expanded(pattern: str) -> list[str]:
    """Windows shells leave `*` and `?` to the program, and give square brackets no meaning."""
    if os.path.lexists(pattern):
        return [pattern]
    return sorted(glob.glob(pattern.replace("[", "[[]"))) or [pattern]  # noqa: PTH207


class _PrintVersion(Action):
    """argparse's own action needs the version at once, and looking it up would slow every command."""

    def __call__(self, parser: ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"msid {version('msid-gui')}")
        parser.exit()


def _window_parser() -> ArgumentParser:
    commands = "\n".join(f"  {name:<13}{summary}" for name, summary in _SUMMARIES.items())
    parser = ArgumentParser(
        "msid",
        usage="msid [FILE] [--bank BANK]\n       msid COMMAND ...\n       msid --version",
        description="Shows who is speaking when two people talk at once. With no command, it opens the window.",
        epilog=f"commands (each has its own --help):\n{commands}",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE", help="a recording, workspace or folder of mixtures"
    )
    parser.add_argument("--bank", type=Path, help="the speaker bank to use")
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="show the version and exit")
    parser.set_defaults(command=None)
    return parser


def _command_parser(command: str) -> ArgumentParser:
    parser = ArgumentParser(
        f"msid {command}", description=f"{_SUMMARIES[command][0].upper()}{_SUMMARIES[command][1:]}."
    )
    parser.set_defaults(command=command)
    add = parser.add_argument
    if command == "enroll":
        add(
            "voices",
            type=Path,
            metavar="DIR|FILE",
            help="a subfolder of clean speech for each speaker, or see --labels",
        )
    if command in ("mix", "reproduce"):
        add("voices", type=Path, metavar="DIR", help="clean speech, with a subfolder for each speaker")
    if command in ("evaluate", "reproduce"):
        add("mixtures", type=Path, metavar="MIXTURES", help="a folder of mixtures, or a CSV manifest")
    if command in ("discover", "score", "plot", "separate"):
        add("file", type=Path, metavar="FILE")
    if command in ("enroll", "discover", *_ANSWERING):
        add("--bank", type=Path, required=True, help="the speaker bank's folder")
        add("--method", type=_method, default=Parameters.method, help="such as paper; default: %(default)s")
    if command in _ANSWERING:
        _add_parameters(parser)
    if command in ("enroll", "discover", "identify", "score", "plot", "separate"):
        add("--channel", type=int, help="use only this channel, counting from 1")
        add("--track", type=int, help="use this sound track, counting from 1 (default: the file's own choice)")
    if command in ("enroll", "score"):
        add("--tier", action="append", metavar="NAME",
            help="use only this tier of a TextGrid; repeat it for several. NAME=names says that its texts are the "
                 "talkers' names, and NAME=speech that it is one talker")  # fmt: skip
    if command in ("evaluate", "mix", "reproduce"):
        add("--talkers", type=Path, metavar="CSV", help="a table with the columns talker and sex")
    if command in ("discover", "identify", "evaluate", "score"):
        add("--json", action="store_true", help="print JSON, one object a line")
    if command in ("plot", "separate", "mix", "reproduce", "librispeech"):
        kinds = ".png .svg .pdf .csv .turns.csv .talkers.csv .json .npz .TextGrid .txt or .rttm"
        add("-o", "--output", type=Path, required=True, help=f"a {kinds} file" if command == "plot" else "a folder")
    if command in ("evaluate", "plot", "separate", "reproduce"):
        add("--overwrite", action="store_true", help="replace files that exist")

    if command == "enroll":
        add("--labels", type=Path, help="an RTTM, TextGrid or Audacity label file that says who speaks when in FILE")
    elif command == "discover":
        add("--speakers", type=int, metavar="N", help="how many people speak who aren't in the bank yet, if known")
    elif command == "download":
        add("--from", dest="copy", type=Path, metavar="FILE", help="install this copy instead of downloading")
    elif command == "score":
        add("--reference", type=Path, required=True, metavar="LABELS",
            help="an RTTM, TextGrid or Audacity label file, or a folder of them")  # fmt: skip
        add("--match", action="store_true",
            help="match the labels that aren't in the bank to the voices found: the diarisation error")  # fmt: skip
    elif command == "identify":
        add("files", nargs="+", metavar="FILE")
        add("--full", action="store_true", help="the paper's method with the full composition (slow)")
    elif command == "evaluate":
        add("--full", type=int, default=0, metavar="COUNT", help="also run the full composition on this many files")
        add("-o", "--output", type=Path, help="save a table (.csv .md .tex) or a chart (.svg .pdf .png)")
        add("--per-file", action="store_true", help="a row for each file instead of the summary")
    elif command == "separate":
        add("--speakers", nargs=2, metavar="NAME", help="the two talkers (default: those identified)")
    elif command == "mix":
        add("--per-cell", type=int, default=10, help="mixtures for each TMR and condition (default: %(default)s)")
        add("--seconds", type=_typed(parse_number), default=2.0, help="the longest mixture (default: %(default)s)")
        add("--seed", type=int, default=0)
    elif command == "librispeech":
        add("--yes", action="store_true", help="download without asking")
    return parser


def _add_parameters(parser: ArgumentParser) -> None:
    add, number = parser.add_argument_group("parameters").add_argument, _typed(parse_number)
    add("--only", nargs="+", action="extend", default=[], metavar="NAME", help="those of the bank who are present")
    add("--no-strangers", dest="strangers", action="store_false", help="nobody else can be speaking")
    add("--no-overlap", dest="overlap", action="store_false", help="turns of one talker at a time")
    add("--second-talker-bias", type=number, default=0.0, metavar="LOG_ODDS",
        help="above 0, the refined method hears a second talker more readily")  # fmt: skip
    add("--unknown-bias", type=number, default=0.0, metavar="LOG_ODDS",
        help="above 0, the refined method hears a stranger more readily")  # fmt: skip
    add("--lambda", dest="lambda_", type=number, default=Parameters.lambda_, metavar="CAP",
        help="the cap on each channel's squared z, or inf (default: %(default)s)")  # fmt: skip
    add("--gamma", type=number, default=Parameters.gamma,
        help="the posterior above which a frame is credible (default: %(default)s)")  # fmt: skip
    add("--gains", type=_typed(parse_gains), default=Parameters.gains,
        help="gains in dB, or off (default: --gains=6,3,0,-3,-6,-9)")  # fmt: skip


def _typed[Value](read: Callable[[str], Value]) -> Callable[[str], Value]:
    """argparse hides the message of any error but its own."""

    def convert(text: str) -> Value:
        try:
            return read(text)
        except ParameterError as error:
            raise ArgumentTypeError(str(error)) from error

    return convert
