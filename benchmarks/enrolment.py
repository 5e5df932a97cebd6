"""How long enrolment takes, and how soon a newcomer can be told from the others."""

import shutil
import tempfile
import time
from pathlib import Path

from benchmarks.answers import answer_all, room_scores
from benchmarks.report import Report
from benchmarks.sets import Sets, run_msid
from msid_core import add_speech, identify, remove_speaker, train
from msid_core.corpus.truth import list_mixtures


def measure(sets: Sets, report: Report) -> None:
    bank, voices = sets.bank(4), sets.voices(4)
    with tempfile.TemporaryDirectory() as folder:
        report.table("Whole `msid enroll`, fully trained", "Seconds")
        report.row("Four people, 30 s each", run_msid("enroll", voices, "--bank", Path(folder, "four"))[0])
        report.row("`classroom-enrol`", sets.enrolment_seconds(sets.voices(12)))
        report.row("`enrol`", sets.enrolment_seconds(sets.voices(34)))

        three, newcomer = Path(shutil.copytree(bank.path, Path(folder, "three"))), bank.names[-1]
        remove_speaker(three, newcomer)
        clips = list_mixtures(voices.parent / "clips")
        identify(clips[0].path, train(three))
        started = time.perf_counter()
        add_speech(three, {newcomer: sorted((voices / newcomer).iterdir())})
        quick = train(three, quick=True)
        method, seconds = identify(clips[0].path, quick).method, time.perf_counter() - started
        report.table("Adding a fourth voice of 30 s", "Seconds", "Method that answers", "Room score")
        report.row("To the first answer", seconds, method, room_scores(answer_all(clips, quick))[0])
        started = time.perf_counter()
        final = train(three)
        seconds += time.perf_counter() - started
        report.row(
            "Fully trained", seconds, identify(clips[0].path, final).method, room_scores(answer_all(clips, final))[0]
        )
