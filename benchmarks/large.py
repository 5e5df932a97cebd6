"""A bank of 340 speakers, which takes minutes to enrol."""

from benchmarks.api_speed import time_answers
from benchmarks.report import Report
from benchmarks.screen import Screen
from benchmarks.sets import Sets
from benchmarks.window import SLIDERS, time_sliders


def measure(sets: Sets, report: Report) -> None:
    report.table("Whole `msid enroll`", "Seconds")
    report.row("340 speakers", sets.enrolment_seconds(sets.voices(340)))
    time_answers(sets, report, (2, 340, 16_000))
    screen = Screen(sets.joined(2), sets.bank(340).path)
    report.table("Sliders", *SLIDERS)
    time_sliders(screen, report, "2 s, refined", 15)
    screen.window.shut_down()
