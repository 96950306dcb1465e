"""A caution is something that only the rows can show, and that can overturn a decision.

A leak is one. A summary keeps its cautions, so that a merge decides as the rows would.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from regscore.core.codes import NoteCode, ReasonCode
from regscore.core.codes.base import Code
from regscore.core.messages import Wording
from regscore.schemas.options import Options
from regscore.service.notes.on_dependence import ALIKE_NEIGHBOURS, REPEATS


@dataclass(frozen=True, kw_only=True)
class Caution:
    code: Code
    model: str  # the model's name; empty if there is one model, or if all are concerned
    n_rows: int  # the size of the data in which the caution was seen
    message: Wording


class _PoolingRule(NamedTuple):
    """What becomes of a caution when the summaries of several parts are merged."""

    # The parts that show it must hold more than this share of all rows, since among many parts a
    # few show anything by chance.
    least_share: float
    message: Wording


# A message that starts in lower case follows the model's name.
_POOLING_RULES: dict[Code, _PoolingRule] = {
    ReasonCode.POSSIBLE_LEAK: _PoolingRule(
        least_share=0.05,
        message="In some of the rows, the predictions match the truth too well to be real.",
    ),
    ReasonCode.TOTAL_OFF: _PoolingRule(
        least_share=0.33, message="predicts far more or less than the true total"
    ),
    ReasonCode.FEW_ANSWERS: _PoolingRule(
        least_share=0.05, message="has a prediction for too little of the weight"
    ),
    NoteCode.AUTOCORRELATED_ERRORS: _PoolingRule(least_share=0.1, message=ALIKE_NEIGHBOURS.message),
    NoteCode.REPEATED_ROWS: _PoolingRule(least_share=0.1, message=REPEATS.message),
}
CAUTION_CODES = {str(code): code for code in _POOLING_RULES}


def caution_of_parts(code: Code, model: str, n_rows: int) -> Caution:
    """A caution as a summary keeps it. Its message has no figures, which fit only one part."""
    return Caution(code=code, model=model, n_rows=n_rows, message=_POOLING_RULES[code].message)


def pooled_cautions(cautions: Iterable[Caution]) -> list[Caution]:
    """One caution for each code and model, with the rows of all the parts that show it."""
    n_rows: Counter[tuple[Code, str]] = Counter()
    for caution in cautions:
        n_rows[caution.code, caution.model] += caution.n_rows
    return [caution_of_parts(code, model, n) for (code, model), n in n_rows.items()]


def standing_cautions(cautions: Iterable[Caution], n_rows: int, options: Options) -> list[Caution]:
    """The cautions that were seen in enough of the `n_rows`, and that `allow` does not name."""
    return [
        caution
        for caution in cautions
        if caution.n_rows > _POOLING_RULES[caution.code].least_share * n_rows
        and not options.allows(caution.code)
    ]
