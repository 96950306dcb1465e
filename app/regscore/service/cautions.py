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
    model: str  # its name; empty for one model, and for what concerns them all
    n_rows: int  # among which it was seen
    message: Wording


class _WhenPooled(NamedTuple):
    least_share: float  # of the rows, since among many parts a few show anything by chance
    message: Wording


_OF_POOLED_PARTS: dict[Code, _WhenPooled] = {
    ReasonCode.POSSIBLE_LEAK: _WhenPooled(
        least_share=0.05,
        message="In some of the rows, the predictions match the truth too well to be real.",
    ),
    ReasonCode.TOTAL_OFF: _WhenPooled(
        least_share=0.33, message="predicts far more or less than the true total"
    ),
    ReasonCode.FEW_ANSWERS: _WhenPooled(
        least_share=0.05, message="has a prediction for too little of the weight"
    ),
    NoteCode.AUTOCORRELATED_ERRORS: _WhenPooled(least_share=0.1, message=ALIKE_NEIGHBOURS.message),
    NoteCode.REPEATED_ROWS: _WhenPooled(least_share=0.1, message=REPEATS.message),
}
CAUTION_CODES = {str(code): code for code in _OF_POOLED_PARTS}


def caution_of_parts(code: Code, model: str, n_rows: int) -> Caution:
    """With no figures, which only the rows of one part would bear out."""
    return Caution(code=code, model=model, n_rows=n_rows, message=_OF_POOLED_PARTS[code].message)


def pooled_cautions(cautions: Iterable[Caution]) -> list[Caution]:
    n_rows: Counter[tuple[Code, str]] = Counter()
    for caution in cautions:
        n_rows[caution.code, caution.model] += caution.n_rows
    return [caution_of_parts(code, model, n) for (code, model), n in n_rows.items()]


def standing_cautions(cautions: Iterable[Caution], n_rows: int, options: Options) -> list[Caution]:
    """Those that enough of the rows bear out, and that are not allowed."""
    return [
        caution
        for caution in cautions
        if caution.n_rows > _OF_POOLED_PARTS[caution.code].least_share * n_rows
        and not options.allows(caution.code)
    ]
