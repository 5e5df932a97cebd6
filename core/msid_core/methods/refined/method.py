"""The refined method's row in the table of methods."""

from msid_core.bank.bank import Arrays, Bank
from msid_core.bank.clips import stored_speech
from msid_core.methods.interface import BankRecipe, Method, Scorer
from msid_core.parallel import Progress


def _fit(bank: Bank, progress: Progress, seed: int) -> Arrays:
    from msid_core.methods.refined.training import train_refinement  # Answering needs none of it.

    return train_refinement(stored_speech(bank), [s.gmm for s in bank.speakers], progress, seed=seed).to_arrays()


def _load(bank: Bank) -> Scorer | None:
    from msid_core.methods.refined.refinement import Refinement  # It imports numba.

    arrays = CLASSIFIER.read(bank)
    return None if arrays is None else Refinement.from_arrays(arrays, len(bank.speakers))


CLASSIFIER = BankRecipe("refined", "classifier", 1, _fit)

REFINED = Method(
    name="refined",
    title="Refined",
    summary="A trained classifier joins the paper's two stages",
    controls=("second_talker_bias", "unknown_bias"),
    load=_load,
    bank_recipes=(CLASSIFIER,),
)
