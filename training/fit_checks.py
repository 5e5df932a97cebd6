"""Measure the thresholds of the enrolment checks and of `likely_cause`, on held-out talkers in simulated settings.

python -m training.fit_checks BACKGROUND MORE WORK [--groups N]
"""

from collections import defaultdict
from itertools import combinations

import numpy as np

from msid_core import Recording
from msid_core.arrays import Floats
from msid_core.conversations import mistakes
from msid_core.conversations.mistakes import Pieces, clip_leads, pieces_of, split_in_two
from msid_core.explain import causes
from msid_core.sound.decay import decay_db
from training.acoustics import RATE
from training.fitting import command_line
from training.groups import READERS, Design, Group, Pools, Setting, held_out_pools
from training.scenes import trial

_SETTINGS: tuple[Setting, ...] = ("room", "close", "close, then room")
_POOLS = (READERS, READERS, READERS, "crema")
_MEMBERS = 6
_ENROLLED_SECONDS = 25
_CLIP_SECONDS = 8
_FALSE_ALARMS = 0.005

type Measures = dict[tuple[str, str, bool], list[float]]
"""By check, setting, and whether the fault is really there."""


def _pieces(*clips: Floats) -> Pieces:
    return pieces_of(enumerate(Recording.from_samples(clip, RATE) for clip in clips))


def _decay(recording: Recording) -> float:
    return float(np.log(decay_db(recording.frames()) or np.nan))


def _measure_enrolment(group: Group, setting: str, found: Measures) -> None:
    first = [member.enrolment for member in group.members]
    later = [group.noisy(group.placed(member.same_day[: 2 * _CLIP_SECONDS * RATE])) for member in group.members]
    profiles = np.array([_pieces(take).profile for take in first])
    found["same person", setting, False] += [one @ other for one, other in combinations(profiles, 2)]
    for index, take in enumerate(first):
        found["same person", setting, True].append(profiles[index] @ _pieces(later[index]).profile)
        for is_wrong in (False, True):
            extra = later[index - is_wrong][: _CLIP_SECONDS * RATE]
            pieces = _pieces(take, extra)
            leads = clip_leads(pieces, np.delete(profiles, index, axis=0))
            found["wrong speaker", setting, is_wrong].append(max(leads, default=(-1.0,))[0])
            voices = split_in_two(pieces)
            found["two voices", setting, is_wrong].append(
                -float(voices[0].profile @ voices[1].profile) if voices else -1
            )


def _measure_causes(group: Group, setting: str, found: Measures) -> None:
    enrolled = [_decay(group.recording(member.enrolment)) for member in group.members]
    for cast in ("m", "mm") * 6:
        plain, members, _ = trial(group, cast, 2, in_turn=False, other_day=False)
        clipped = trial(group, cast, 2, in_turn=False, other_day=False, channel="clipped").recording
        difference = abs(_decay(plain) - enrolled[members[0]])
        found["reverberation", setting, setting == "close, then room"].append(np.nan_to_num(difference))
        found["clipping", setting, False].append(causes.clipped_share(plain.samples()))
        found["clipping", setting, True].append(causes.clipped_share(clipped.samples()))


def report(pools: Pools, groups: int) -> None:
    found: Measures = defaultdict(list)
    for number in range(groups):
        setting = _SETTINGS[number % len(_SETTINGS)]
        design = Design(_POOLS[number % len(_POOLS)], _MEMBERS, _ENROLLED_SECONDS, setting)
        group = Group(pools, design, np.random.default_rng(number))
        _measure_enrolment(group, setting, found)
        _measure_causes(group, setting, found)
    in_use = {
        "same person": mistakes.SAME_PERSON,
        "wrong speaker": mistakes.WRONG_SPEAKER_LEAD,
        "two voices": -mistakes.TWO_VOICES,
        "reverberation": causes.DECAY_DIFFERENCE,
        "clipping": causes.CLIPPED_SHARE,
    }
    for check, threshold in in_use.items():
        sound = np.concatenate([values for key, values in found.items() if key[0] == check and not key[2]])
        suggested = np.quantile(sound, 1 - _FALSE_ALARMS)
        print(f"{check}: {abs(threshold):g} in use; {abs(suggested):.3f} would give {_FALSE_ALARMS:.1%} false alarms")
        for (_, where, is_fault), values in sorted(item for item in found.items() if item[0][0] == check):
            rates = (np.mean(np.array(values) > each) for each in (threshold, suggested))
            kind = "caught" if is_fault else "false alarms"
            print("  {}, {} of {}: {:.1%} in use, {:.1%} suggested".format(where, kind, len(values), *rates))


def main() -> None:
    arguments = command_line(__doc__)
    report(held_out_pools(arguments.background, arguments.more, arguments.work), arguments.groups)


if __name__ == "__main__":
    main()
