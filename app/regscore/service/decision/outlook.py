"""How many rows would settle what is undecided, if the scores stay as they are."""

import math
from collections.abc import Iterable

from regscore.service.decision.findings import Finding

# Stands for the rows needed where more rows would only make it surer that the model fails.
POINTS_TO_A_FAIL = math.inf

# Where an interval would just reach its limit, new rows settle half of the cases. With twice as
# many they settle four in five.
_SAFETY_FACTOR = 2
_MOST_SHRINKAGE = 1e6  # so that its square cannot overflow


def rows_to_clear(n_rows: int, room: float, margin_of_error: float) -> float:
    """How many rows would likely bring a whole interval within its limit.

    `room` is the distance from the value to the limit, and `margin_of_error` that from the value to
    the interval's end on the same side. An interval shrinks with the square root of the rows. With
    no room, the answer is `POINTS_TO_A_FAIL`.
    """
    if room <= 0:
        return POINTS_TO_A_FAIL
    shrinkage = min(margin_of_error / room, _MOST_SHRINKAGE)
    return _SAFETY_FACTOR * n_rows * shrinkage**2


def rows_to_settle(findings: Iterable[Finding]) -> float | None:
    """How many rows would settle all of one model's undecided findings.

    It is `POINTS_TO_A_FAIL` if that holds for any of them. Otherwise it is None if nothing is
    undecided, or if the need of some finding is unknown.
    """
    needs = [finding.rows_needed for finding in findings if finding.outcome == "undecided"]
    known = [need for need in needs if need is not None]
    if POINTS_TO_A_FAIL in known:
        return POINTS_TO_A_FAIL
    if not needs or len(known) < len(needs):
        return None
    return _rounded_up(max(known))


def _rounded_up(n_rows: float) -> int:
    """To two significant digits, since the estimate is rough."""
    n_digits = len(str(math.ceil(n_rows)))
    step: int = 10 ** max(n_digits - 2, 0)
    return math.ceil(n_rows / step) * step
