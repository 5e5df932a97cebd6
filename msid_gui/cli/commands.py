"""What each command does. Each returns its exit status."""

import json
import re
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msid_core.answers.results import UNTRAINED_NOTE
from msid_core.bank.bank import Bank
from msid_core.bank.enrolment import find_voices
from msid_core.bank.store import open_bank
from msid_core.corpus import evaluation, librispeech
from msid_core.corpus.mixing import write_test_set
from msid_core.corpus.scores import Scores
from msid_core.corpus.truth import find_sexes, list_mixtures
from msid_core.errors import AudioError, FileError
from msid_core.explain import words
from msid_core.explain.separation import separate
from msid_core.export.findings import Findings
from msid_core.export.formats import export
from msid_core.files import refuse_existing
from msid_core.methods.analysis import analyse
from msid_core.methods.table import answering_method
from msid_core.methods.training import enrol
from msid_core.parallel import part_of
from msid_core.sound.recording import Recording
from msid_gui.cli.progress import ProgressBar


def _bank(arguments: Namespace) -> Bank:
    bank = open_bank(arguments.bank)
    if answering_method(bank, arguments.method) != arguments.method:
        print(UNTRAINED_NOTE, file=sys.stderr)
    return bank


def _load(path: str | Path, arguments: Namespace) -> Recording:
    return Recording.load(path, channel=None if arguments.channel is None else arguments.channel - 1)


def _enroll(arguments: Namespace) -> int:
    with ProgressBar() as bar:
        bank = enrol(
            arguments.voices,
            arguments.bank,
            method=arguments.method,
            progress=bar,
            skipped=lambda why: bar.say(f"Skipped {why}"),
        )
    print(f"{bank.path} holds {len(bank.speakers)} speaker(s), scored from {bank.models.band}.")
    return 0


def _identify(arguments: Namespace) -> int:
    bank, status = _bank(arguments), 0
    with ProgressBar() as bar:
        for done, file in enumerate(arguments.files):
            progress = part_of(bar, done / len(arguments.files), (done + 1) / len(arguments.files))
            progress(0, "Identifying")
            try:
                findings = Findings.of(_load(file, arguments), bank, arguments.parameters, arguments.full, progress)
            except AudioError as error:
                status = 1
                bar.say(f"msid: {error}")
                if arguments.json:
                    print(json.dumps({"file": file, "error": str(error)}), flush=True)
                continue
            bar.clear()
            print(
                json.dumps({"file": file, **findings.to_json()}) if arguments.json else _in_words(file, findings),
                flush=True,
            )
    return status


def _in_words(file: str, findings: Findings) -> str:
    if result := findings.result:
        return f"{file}: {words.headline(result)} ({', '.join(words.details(result))})"
    turns = (f"  {turn.start:8.2f} to {turn.stop:8.2f} s  {turn.label}" for turn in findings.timeline)
    return "\n".join([f"{file}: {words.timeline_summary(findings.timeline)}", *turns])


def _evaluate(arguments: Namespace) -> int:
    bank, parameters = _bank(arguments), arguments.parameters
    mixtures = list_mixtures(arguments.mixtures, arguments.talkers)
    with ProgressBar() as bar:
        outcomes = list(evaluation.evaluate(mixtures, bank, parameters, bar))
    if arguments.full > 0:
        seconds = evaluation.full_seconds_estimate(outcomes, arguments.full, bank, parameters)
        with ProgressBar() as bar:
            bar.say(f"The full composition will take about {words.clock(seconds)}.")
            outcomes = evaluation.evaluate_fully(outcomes, arguments.full, bank, parameters, bar)

    scores = Scores.of(outcomes, bank.names)
    tables, problems = scores.tables, scores.problems
    for problem in problems:
        print(problem, file=sys.stderr)
    if not tables:
        raise FileError(f"No file in {arguments.mixtures} could be scored")
    method = answering_method(bank, parameters.method)
    if arguments.json:
        systems: dict[str, Any] = {system: table.to_json() for system, table in tables.items()}
        asked = systems[evaluation.SYSTEM_OF_METHOD[method]]
        context = {"method": method, "parameters": parameters.to_json(), "files": len(mixtures)}
        print(json.dumps({**context, **asked, "systems": systems, "problems": problems}))
    else:
        print("Each cell: percent right (right/files, 95% interval)")
        print(*(f"\n{system.capitalize()}\n{table}" for system, table in tables.items()), sep="\n")
    return int(any(outcome.error for outcome in outcomes))


def _plot(arguments: Namespace) -> int:
    with ProgressBar() as bar:
        findings = Findings.of(_load(arguments.file, arguments), _bank(arguments), arguments.parameters, progress=bar)
    export(findings, arguments.output, overwrite=arguments.overwrite)
    return 0


def _separate(arguments: Namespace) -> int:
    bank, recording = _bank(arguments), _load(arguments.file, arguments)
    chosen = [bank.speakers.index(bank.speaker(name)) for name in arguments.speakers or ()]
    with ProgressBar() as bar:
        result = analyse(recording, bank).identify(arguments.parameters)
        talkers = separate(recording, result, (chosen[0], chosen[1]) if chosen else None, bar)
    # Numbered, since two names may differ only in characters that a file's name can't hold.
    safe = [re.sub(r"[^\w .-]", "_", name)[:40] for name in talkers]
    paths = [arguments.output / f"{arguments.file.stem}-{number}-{name}.wav" for number, name in enumerate(safe, 1)]
    if not arguments.overwrite:
        refuse_existing(*paths)
    for path, samples in zip(paths, talkers.values(), strict=True):
        Recording.from_samples(samples, recording.rate).save(path, overwrite=True)
        print(path)
    return 0


def _mix(arguments: Namespace) -> int:
    voices, sexes = find_voices(arguments.voices), find_sexes(arguments.voices, arguments.talkers)
    options = {name: getattr(arguments, name) for name in ("per_cell", "seconds", "seed")}
    with ProgressBar() as bar:
        count = write_test_set(voices, sexes, arguments.output, progress=bar, skipped=bar.say, **options)
    print(f"Wrote {count} mixtures to {arguments.output}.")
    return 0


def _reproduce(arguments: Namespace) -> int:
    from msid_core.corpus.report import reproduce_paper  # matplotlib is slow to import.

    folders = arguments.voices, arguments.mixtures, arguments.output
    with ProgressBar() as bar:
        report = reproduce_paper(
            *folders, talkers=arguments.talkers, overwrite=arguments.overwrite, progress=bar, skipped=bar.say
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


COMMANDS: dict[str, Callable[[Namespace], int]] = {
    "enroll": _enroll,
    "identify": _identify,
    "evaluate": _evaluate,
    "plot": _plot,
    "separate": _separate,
    "mix": _mix,
    "reproduce": _reproduce,
    "librispeech": _librispeech,
}
