"""Who is speaking when two people talk at once.

>>> bank = msid_core.enrol("speakers", "my.bank")
>>> msid_core.identify("mixture.wav", bank).speakers

Names load on first use, so that importing one light module doesn't import them all.
"""

from importlib import import_module
from typing import Any

_EXPORTS = {
    "answers.judgement": ("PairScore",),
    "answers.results": ("Candidate", "Identification"),
    "api": ("identify",),
    "bank.bank": ("Bank",),
    "bank.changes": ("merge_speakers", "move_clip", "remove_clip", "remove_speaker", "rename_speaker", "revert"),
    "bank.clips": ("Clip", "list_clips"),
    "bank.enrolment": ("add_speech",),
    "bank.index": ("open_bank",),
    "bank.store": ("Change",),
    "errors": ("AudioError", "BankError", "FileError", "MsidError", "ParameterError"),
    "explain.separation": ("separate",),
    "export.tracks": ("Tracks", "save_tracks"),
    "methods.analysis": ("Analysis", "analyse", "score_pairs"),
    "methods.training": ("enrol", "train"),
    "parameters": ("Parameters",),
    "sound.cochleogram": ("cochleogram",),
    "sound.recording": ("Recording",),
    "timelines.statistics": ("TalkerStatistics", "talker_statistics"),
    "timelines.timeline": ("Timeline", "Turn"),
    "timelines.windows": ("timeline",),
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
