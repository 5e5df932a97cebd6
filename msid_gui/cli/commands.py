"""What each command does. Each returns its exit status."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msid_core.answers.answer import CONVERSATION_SECONDS
from msid_core.bank.bank import Bank
from msid_core.bank.store import open_bank, open_or_empty
from msid_core.conversations.comparison import TimelineScore, describe_matches
from msid_core.conversations.discovered import discover
from msid_core.conversations.labelled import ScoredFile, enrol_from_labels, score_files
from msid_core.conversations.mistakes import check_enrolment
from msid_core.conversations.pairing import pair_with_labels
from msid_core.corpus import librispeech
from msid_core.corpus.mixing import make_mixtures
from msid_core.corpus.truth import Mixture, mixture_from_name
from msid_core.errors import AudioError, FileError, ParameterError
from msid_core.explain import words
from msid_core.explain.causes import likely_cause
from msid_core.export.findings import Findings
from msid_core.export.formats import export
from msid_core.export.report import reproduce_paper
from msid_core.export.talkers import save_talkers
from msid_core.export.view import View
from msid_core.methods.table import METHODS, answering_method, untrained_note
from msid_core.methods.training import enrol, prepare
from msid_core.networks.download import MISSING_NOTE, download_model, install_model, installed_model
from msid_core.parallel import part_of
from msid_core.parameters import GmmSettings
from msid_core.sound.recording import Recording
from msid_core.timelines.confidence import is_doubtful
from msid_core.timelines.timeline import Turn
from msid_gui.cli import experiments
from msid_gui.cli.progress import ProgressBar


def _bank(arguments: Namespace) -> Bank:
    bank = open_bank(arguments.bank)
    method = arguments.parameters.method
    with ProgressBar() as bar:
        bank = prepare(bank, method, bar)
        if answering_method(bank, method) != method:
            bar.say(untrained_note(method))
    return bank


def _load(path: str | Path, arguments: Namespace, bar: ProgressBar) -> Recording:
    channel, track = (None if number is None else number - 1 for number in (arguments.channel, arguments.track))
    recording = Recording.load(path, channel=channel, track=track)
    for note in recording.notes:
        bar.say(f"{path}: {note}")
    if recording.other_tracks and track is None:
        bar.say("Choose another with --track.")
    return recording


def _note_teller(arguments: Namespace) -> Callable[[ProgressBar, str | None], None]:
    """Says each note once in a batch. `_bank` has already said if the method is untrained."""
    told = {untrained_note(arguments.parameters.method)}

    def tell(bar: ProgressBar, note: str | None) -> None:
        if note and note not in told:
            told.add(note)
            bar.say(note)

    return tell


def _enrolment_options(arguments: Namespace, bar: ProgressBar) -> dict[str, Any]:
    given = {name: getattr(arguments, name) for name in ("method", "components", "variance_floor")}
    return given | {"progress": bar, "skipped": bar.skipped}


def _enroll(arguments: Namespace) -> int:
    before = {speaker.name: speaker.audio_files for speaker in open_or_empty(arguments.bank).speakers}
    with ProgressBar() as bar:
        options = _enrolment_options(arguments, bar)
        if arguments.labels:
            recording = _load(arguments.voices, arguments, bar)
            bank = enrol_from_labels(recording, arguments.labels, arguments.bank, tier=arguments.tier, **options)
        elif arguments.voices.is_file():
            raise FileError(f"{arguments.voices} is one file; give --labels to say who speaks when in it")
        elif (arguments.channel, arguments.track, arguments.tier) != (None, None, None):
            raise ParameterError("--channel, --track and --tier apply only to one FILE with --labels")
        else:
            bank = enrol(arguments.voices, arguments.bank, **options)
    changed = [speaker.name for speaker in bank.speakers if speaker.audio_files != before.get(speaker.name)]
    if changed and METHODS[arguments.method].has_training:
        with ProgressBar() as bar:
            for mistake in check_enrolment(bank, changed, bar):
                bar.say(f"Warning: {mistake.message}")
    print(f"{bank.path} holds {len(bank.speakers)} speaker(s), scored from {bank.models.band}.")
    if bank.gmm_settings != GmmSettings() or arguments.components:
        fewer = sum(len(speaker.gmm.weights) < bank.components for speaker in bank.speakers)
        shortfall = f" {fewer} speaker(s) have too little speech for so many, and got fewer." if fewer else ""
        print(f"Its GMMs have {bank.gmm_settings}.{shortfall}")
    return 0


def _discover(arguments: Namespace) -> int:
    with ProgressBar() as bar:
        options = _enrolment_options(arguments, bar)
        voices = discover(_load(arguments.file, arguments, bar), arguments.bank, arguments.speakers, **options)
        # Asked here, since there may be no voice to carry the note.
        if note := None if installed_model() else MISSING_NOTE:
            bar.say(note)
    if arguments.json:
        details = [{**vars(voice), "seconds": voice.seconds} for voice in voices]
        names = [voice.name for voice in voices]
        print(json.dumps({"file": str(arguments.file), "speakers": names, "voices": details, "note": note}))
        return 0
    for voice in voices:
        print(f"{voice.name}: {voice.seconds:.0f} s alone, as at {words.clock(voice.sample[0])}")
    print(f"Added {len(voices)} voice(s) to {arguments.bank}.")
    return 0


def _identify(arguments: Namespace) -> int:
    bank, status, tell = _bank(arguments), 0, _note_teller(arguments)
    with ProgressBar() as bar:
        for done, file in enumerate(arguments.files):
            progress = part_of(bar, done / len(arguments.files), (done + 1) / len(arguments.files))
            progress(0, "Identifying")
            try:
                recording = _load(file, arguments, bar)
                findings = Findings.of(recording, bank, arguments.parameters, arguments.full, progress)
            except AudioError as error:
                status = 1
                bar.say(f"msid: {error}")
                if arguments.json:
                    print(json.dumps({"file": file, "error": str(error)}), flush=True)
                continue
            tell(bar, findings.note)
            bar.clear()
            print(
                json.dumps({"file": file, **findings.to_json()}) if arguments.json else _in_words(file, findings),
                flush=True,
            )
    return status


def _in_words(file: str, findings: Findings) -> str:
    answer = findings.answer
    lines = [f"{file}: {words.headline(answer)} ({', '.join(words.details(answer))})"]
    if findings.result and (cause := likely_cause(findings.bank, findings.result)):
        lines.append(f"  {cause}")
    if findings.recording.seconds > CONVERSATION_SECONDS and findings.timeline:
        lines += map(_turn_in_words, findings.timeline)
        lines += [f"  Talk time: {words.timeline_summary(findings.timeline)}"] if findings.timeline.talk_seconds else []
    return "\n".join(lines)


def _turn_in_words(turn: Turn) -> str:
    doubt = "  (doubtful)" if is_doubtful(turn) else ""
    return f"  {turn.start:8.2f} to {turn.stop:8.2f} s  {turn.label}{doubt}"


def _score(arguments: Namespace) -> int:
    bank, parameters, files = _bank(arguments), arguments.parameters, []
    tell = _note_teller(arguments)
    with ProgressBar() as bar:
        pairs = pair_with_labels(arguments.file, arguments.reference, bar.skipped)
        options = {"tier": arguments.tier, "match": arguments.match}
        for file in score_files(pairs, bank, parameters, bar, lambda path: _load(path, arguments, bar), **options):
            files.append(file)
            tell(bar, file.note)
            if file.error:
                bar.say(f"msid: {file.error}")
            for remark in _remarks_on(file):
                bar.say(f"{file.path}: {remark}")
    if not (scores := {file.path: file.score for file in files if file.score}):
        return 1
    pooled = TimelineScore.pooled(scores.values())
    if arguments.json:
        context = {"method": answering_method(bank, parameters.method), "parameters": parameters.to_json()}
        print(json.dumps({**pooled.to_json(), **context, "files": [file.to_json() for file in files]}))
    else:
        print(*(f"{path}: {score}" for path, score in scores.items()), sep="\n")
        if len(scores) > 1:
            print(f"All {len(scores)} files: {pooled}")
    return int(len(scores) < len(files))


def _remarks_on(file: ScoredFile) -> list[str]:
    remarks = [file.scoring_note] if file.scoring_note else []
    if file.score and file.score.is_matched:
        remarks.append(describe_matches(file.matches, file.strangers))
    elif file.strangers:
        remarks.append(
            f"not in the bank, so scored as one unknown voice: {', '.join(file.strangers)}. "
            "--match pairs them with the voices found, which gives the diarisation error"
        )
    return remarks


def _plot(arguments: Namespace) -> int:
    bank = _bank(arguments)
    view = View(name=arguments.view, mixture=_truth(arguments, bank), pointer=arguments.at)
    with ProgressBar() as bar:
        findings = Findings.of(_load(arguments.file, arguments, bar), bank, arguments.parameters, progress=bar)
    options = experiments.figure_options(arguments)
    note = export(findings, arguments.output, overwrite=arguments.overwrite, view=view, options=options)
    if note and note != untrained_note(arguments.parameters.method):
        print(note, file=sys.stderr)
    return 0


def _truth(arguments: Namespace, bank: Bank) -> Mixture:
    if not arguments.truth:
        return mixture_from_name(arguments.file)
    if len(arguments.truth) > 2:
        raise ParameterError("--truth takes one name or two; put it after the file")
    mixture = Mixture(arguments.file, tuple(arguments.truth))
    if missing := mixture.missing(bank.names):
        print(f"Not in the bank, so taken for an unknown voice: {', '.join(missing)}", file=sys.stderr)
    return mixture


def _separate(arguments: Namespace) -> int:
    bank = _bank(arguments)
    with ProgressBar() as bar:
        recording, options = _load(arguments.file, arguments, bar), {"overwrite": arguments.overwrite, "progress": bar}
        paths = save_talkers(recording, bank, arguments.parameters, arguments.output, arguments.speakers, **options)
    print(*paths, sep="\n")
    return 0


def _mix(arguments: Namespace) -> int:
    options = {name: getattr(arguments, name) for name in ("per_cell", "seconds", "seed", "talkers")}
    with ProgressBar() as bar:
        mixtures = make_mixtures(arguments.voices, arguments.output, progress=bar, skipped=bar.skipped, **options)
    print(f"Wrote {len(mixtures)} mixtures to {arguments.output}.")
    return 0


def _reproduce(arguments: Namespace) -> int:
    folders = arguments.voices, arguments.mixtures, arguments.output
    with ProgressBar() as bar:
        report = reproduce_paper(
            *folders, talkers=arguments.talkers, overwrite=arguments.overwrite, progress=bar, skipped=bar.skipped
        )
    print(report)
    return 0


def _librispeech(arguments: Namespace) -> int:
    print(librispeech.OFFER, "" if arguments.yes else "Go ahead? [y/N] ", sep="\n", end="", file=sys.stderr, flush=True)
    if not arguments.yes and sys.stdin.readline().strip().lower() not in ("y", "yes"):
        return 1
    with ProgressBar() as bar:
        librispeech.fetch_librispeech(arguments.output, bar)
    bank, mixtures = arguments.output / librispeech.BANK, arguments.output / librispeech.MIXTURES
    print(f'Open them with: msid "{mixtures}" --bank "{bank}"')
    return 0


def _methods(arguments: Namespace) -> int:
    with ProgressBar():
        problems = METHODS.load_plugins()
    width = max(map(len, METHODS))
    for name, method in METHODS.items():
        print(f"{name:<{width}}  {method.title}: {method.summary}")
    return int(bool(problems))


def _download(arguments: Namespace) -> int:
    with ProgressBar() as bar:
        path = install_model(arguments.copy) if arguments.copy else download_model(bar)
    print(f"The segmentation model is in {path}.")
    return 0


COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "enroll": _enroll,
    "discover": _discover,
    "identify": _identify,
    "evaluate": experiments.evaluate,
    "sweep": experiments.sweep,
    "compare": experiments.compare,
    "score": _score,
    "plot": _plot,
    "separate": _separate,
    "mix": _mix,
    "reproduce": _reproduce,
    "librispeech": _librispeech,
    "methods": _methods,
    "download": _download,
}
