"""The command line's grammar."""

import glob
import os
from argparse import SUPPRESS, Action, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from msid_core.errors import ParameterError
from msid_core.parameters import GmmSettings, Parameters, parse_number
from msid_gui.cli.settings import SWEEPABLE_FIELDS, add_method, add_parameters, given_settings, typed, with_lists_joined

_SUMMARIES = {
    "enroll": "add each subfolder of DIR to a bank as a speaker, or the talkers of a labelled FILE",
    "discover": "find the voices of a FILE, and add them to a bank",
    "identify": "say who is speaking in each FILE",
    "evaluate": "score a folder of mixtures against their truth",
    "sweep": "score a folder of mixtures at several values of the parameters",
    "compare": "score two settings, methods or banks on a folder, with McNemar's test",
    "score": "score who spoke when in a FILE or folder against reference labels",
    "plot": "draw a FILE's analysis as a figure, or export its scores or labels",
    "separate": "save each talker of a FILE alone",
    "mix": "write an SSC-style test set from clean speech",
    "reproduce": "measure the paper's Tables 1 and 3 to 6 on a corpus",
    "librispeech": "download real voices, enrol them and make test mixtures",
    "methods": "list the methods, with those of plug-ins",
    "download": "get the segmentation model, which tells turns from overlap",
}
_EXPERIMENTS = ("evaluate", "sweep", "compare")
_ANSWERING = ("identify", *_EXPERIMENTS, "score", "plot", "separate")
# Repeated from the core, whose modules would make --help load NumPy. A test holds them equal.
_SCORES = ("strict", "paper", "shown", "headline")
_WIDTHS = ("column", "page", "slide")
_VIEWS = ("mixture", "evidence", "ownership", "frame", "timeline")


def parse(argv: Sequence[str]) -> Namespace:
    if not argv or argv[0] not in _SUMMARIES:
        return _window_parser().parse_args(argv)
    command, *words = with_lists_joined(argv)
    parser = _command_parser(command)
    versus = None
    if command == "compare" and "--versus" in words:
        at = words.index("--versus")
        versus, others = _versus_parser().parse_known_args(words[at + 1 :])
        words = [*words[: at + 1], *others]
    arguments = parser.parse_intermixed_args(words)
    try:
        if command in _ANSWERING:
            _gather_parameters(arguments)
        if versus is not None:
            arguments.versus = vars(versus)
            replace(arguments.parameters, **given_settings(versus))
    except ParameterError as error:
        parser.error(str(error))
    if command == "sweep" and not arguments.values:
        parser.error("give the values to try, such as --lambda 3.5,7.5,inf")
    if command == "compare" and not arguments.versus:
        parser.error("after --versus, say what B has instead, such as --lambda 3.5 or --bank other.bank")
    if "files" in arguments:
        arguments.files = [file for pattern in arguments.files for file in _expanded(pattern)]
    return arguments


def _gather_parameters(arguments: Namespace) -> None:
    """Set `parameters`, and for a sweep the `values` of those that vary."""
    given = given_settings(arguments)
    if arguments.command == "sweep":
        lists = {name: values for name, values in given.items() if name in SWEEPABLE_FIELDS}
        arguments.values = {name: values for name, values in lists.items() if len(values) > 1}
        given |= {name: values[0] for name, values in lists.items()}
    arguments.parameters = Parameters(**given)


def _versus_parser() -> ArgumentParser:
    """For what follows --versus."""
    parser = ArgumentParser("msid compare ... --versus", add_help=False)
    parser.add_argument("--bank", type=Path, default=SUPPRESS)
    add_parameters(parser)
    return parser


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
    if command in (*_EXPERIMENTS, "reproduce"):
        add("mixtures", type=Path, metavar="MIXTURES", help="a folder of mixtures, or a CSV manifest")
    if command in ("discover", "score", "plot", "separate"):
        add("file", type=Path, metavar="FILE")
    if command in ("enroll", "discover", *_ANSWERING):
        add("--bank", type=Path, required=True, help="the speaker bank's folder")
    if command in ("enroll", "discover"):
        add_method(parser)
        add("--components", type=int, metavar="N",
            help=f"Gaussians for each speaker (default: the bank's own, or {GmmSettings.components})")  # fmt: skip
        add("--variance-floor", type=typed(parse_number), metavar="DB2",
            help=f"their least variance (default: the bank's own, or {GmmSettings.variance_floor:g} dB²)")  # fmt: skip
    if command in _ANSWERING:
        add_parameters(parser, as_lists=command == "sweep")
    if command in (*_EXPERIMENTS, "plot"):
        _add_figure_options(parser)
    if command in _EXPERIMENTS:
        add("-o", "--output", type=Path, help="save a table (.csv .md .tex) or a chart (.svg .pdf .png)")
        add("--score", choices=_SCORES, help="the score for the table or chart")
    if command in ("evaluate", "compare"):
        add("--per-file", action="store_true", help="a row for each file instead of the summary")
    if command in ("enroll", "discover", "identify", "score", "plot", "separate"):
        add("--channel", type=int, help="use only this channel, counting from 1")
        add("--track", type=int, help="use this sound track, counting from 1 (default: the file's own choice)")
    if command in ("enroll", "score"):
        add("--tier", action="append", metavar="NAME",
            help="use only this tier of a TextGrid; repeat it for several. NAME=names says that its texts are the "
                 "talkers' names, and NAME=speech that it is one talker")  # fmt: skip
    if command in (*_EXPERIMENTS, "mix", "reproduce"):
        add("--talkers", type=Path, metavar="CSV", help="a table with the columns talker and sex")
    if command in ("discover", "identify", *_EXPERIMENTS, "score"):
        add("--json", action="store_true", help="print JSON, one object a line")
    if command in ("plot", "separate", "mix", "reproduce", "librispeech"):
        kinds = ".png .svg .pdf .csv .turns.csv .talkers.csv .json .npz .TextGrid .txt or .rttm"
        add("-o", "--output", type=Path, required=True, help=f"a {kinds} file" if command == "plot" else "a folder")
    if command in (*_EXPERIMENTS, "plot", "separate", "reproduce"):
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
        add("--no-baselines", dest="baselines", action="store_false", help="score only the method asked for")
    elif command == "compare":
        add("--versus", action="store_true", required=True,
            help="the --bank and parameters after this are B's, which is otherwise like A")  # fmt: skip
    elif command == "plot":
        add("--view", choices=_VIEWS, default="mixture", help="what a figure shows (default: %(default)s)")
        add("--at", type=typed(parse_number), metavar="SECONDS", help="the time for --view frame")
        add("--truth", nargs="+", metavar="NAME", help="the true talkers, to mark (default: from an SSC name)")
    elif command == "separate":
        add("--speakers", nargs=2, metavar="NAME", help="the two talkers (default: those identified)")
    elif command == "mix":
        add("--per-cell", type=int, default=10, help="mixtures for each TMR and condition (default: %(default)s)")
        add("--seconds", type=typed(parse_number), default=2.0, help="the longest mixture (default: %(default)s)")
        add("--seed", type=int, default=0)
    elif command == "librispeech":
        add("--yes", action="store_true", help="download without asking")
    return parser


def _add_figure_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("figures").add_argument
    add("--width", choices=_WIDTHS, default="page", help="85 mm, 178 mm or 16:9 (default: %(default)s)")
    add("--panels", type=_names, metavar="NAMES", help="those to draw, with commas; a wrong name lists them")
    add("--no-title", dest="title", action="store_false", help="leave out the title and the settings")


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()
