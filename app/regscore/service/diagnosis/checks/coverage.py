"""Whether bounds or quantiles hold the truth more or less often than they claim to."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regscore.core.codes import FindingCode
from regscore.core.data.arrays import Floats
from regscore.core.messages import Note
from regscore.core.rounding import exact_percent, percent
from regscore.service.diagnosis.claims import CoverageClaim, quantile_claims, share_held
from regscore.service.diagnosis.diagnosed_rows import DiagnosedRows
from regscore.service.diagnosis.significance import is_surely_positive

# The chance of a false finding to each side, which all intervals and quantiles share.
_RISK = 0.005
_LEAST_GAP = 0.03  # between the share of truths that is claimed and the share that is held
_STANDARD_ERRORS = 3  # by which that gap must exceed zero
_MOST_TESTS = 3  # since each runs a bootstrap


@dataclass(frozen=True, kw_only=True)
class CoverageOff:
    name: str
    is_interval: bool
    claimed: float
    observed: float

    def note(self) -> Note:
        observed = percent(self.observed, landmarks=[self.claimed])
        figures = f"{observed} of the rows, and not in {exact_percent(self.claimed)}"
        is_too_seldom = self.observed < self.claimed
        if self.is_interval:
            remedy = "Widen them" if is_too_seldom else "Narrow them"
            message = f"The {self.name} hold the truth in {figures}. {remedy}."
        else:
            remedy = "Raise it" if is_too_seldom else "Lower it"
            message = f"The truth is at or below the {self.name} in {figures}. {remedy}."
        return Note(FindingCode.COVERAGE_OFF, message)


class _Gap(NamedTuple):
    """How far the share of truths that a claim holds is from its level, to either side."""

    claim: CoverageClaim
    level: float
    size: float
    by_row: Floats  # each row's part in the gap; `size` is their mean

    @property
    def severity(self) -> float:
        """The size, in units of the least gap that matters. That is smaller near levels 0 and 1."""
        return self.size / min(_LEAST_GAP, self.level / 2, (1 - self.level) / 2)


def find_coverage_off(
    rows: DiagnosedRows, intervals: Sequence[CoverageClaim]
) -> CoverageOff | None:
    """The interval whose coverage is furthest off; or, if none is off, such a single quantile."""
    claims = [*intervals, *quantile_claims(rows)]
    gaps = [_gap(rows, claim, claim.level) for claim in claims if claim.level is not None]
    worth_testing = [gap for gap in gaps if gap.severity > 1]
    # Intervals come first, since their remedy is the plainer one.
    worth_testing.sort(key=lambda gap: (not gap.claim.is_interval, -gap.severity))
    for gap in worth_testing[:_MOST_TESTS]:
        if _is_sure(rows, gap, risk=_RISK / len(gaps)):
            return CoverageOff(
                name=gap.claim.name,
                is_interval=gap.claim.is_interval,
                claimed=gap.level,
                observed=share_held(rows, gap.claim),
            )
    return None


def _gap(rows: DiagnosedRows, claim: CoverageClaim, level: float) -> _Gap:
    # A truth on an end counts as inside or as outside, whichever favours the claim.
    is_strictly_inside = (claim.lower < rows.y_true) & (rows.y_true < claim.upper)
    too_seldom = level - claim.holds(rows.y_true).astype(np.float64)
    too_often = is_strictly_inside.astype(np.float64) - level
    by_row = max(too_seldom, too_often, key=rows.mean)
    return _Gap(claim, level, size=rows.mean(by_row), by_row=by_row)


def _is_sure(rows: DiagnosedRows, gap: _Gap, risk: float) -> bool:
    # If every row is held then no resample varies, so the bootstrap alone would always be sure.
    standard_error = np.sqrt(gap.level * (1 - gap.level) / rows.n_rows)
    if gap.size <= _STANDARD_ERRORS * standard_error:
        return False
    return is_surely_positive(rows.sample, gap.by_row[rows.sample_positions], risk)
