"""Finds rows that come several times, as in repeated cross-validation. They share their truth."""

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.dependence.losses import squashed
from regscore.core.inference.withholding import FEWEST_UNITS

_MOST_ROWS_LOOKED_AT = 100_000
_CHANCE_OF_A_DIVISOR = 0.005
_FEWEST_PAIRS = 20
_LEAST_GAP = 0.2  # between two correlations
_STANDARD_ERRORS = 3.5
# 2**64 over the golden ratio. A product with it has well mixed upper bits.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def find_cases(y_true: Floats, losses: Floats, all_truths: Floats) -> Integers | None:
    """For each row, a code that its repeats share. None if no rows seem to be repeated.

    `losses` is what the interval is about, for each row. `all_truths` has the dropped rows' too.
    """
    if len(y_true) < 2 * FEWEST_UNITS:
        return None
    some = _rows_of_some_truths(y_true)
    if _are_varied(y_true[some]) and _like_truths_agree(y_true[some], losses[some]):
        return codes_of_truths(y_true)
    known = all_truths[~np.isnan(all_truths)]
    n_repeats = _count_repeats(known[_rows_of_some_truths(known)])
    if n_repeats == 1:
        return None
    # Different cases share a truth, as ratings do. The rows that are most alike are taken for
    # repeats, which errs on the wide side.
    cases = np.empty(len(y_true), np.intp)
    cases[np.lexsort((losses, y_true))] = np.arange(len(y_true)) // n_repeats
    return cases


def codes_of_truths(y_true: Floats) -> Integers:
    return np.unique(y_true, return_inverse=True)[1]


def first_row_of_each(cases: Integers) -> Integers:
    _, rows = np.unique(cases, return_index=True)
    return rows


def hashes_of(y_true: Floats, n_values: int) -> Integers:
    """A number below `n_values` for each truth, which is the same wherever that truth comes."""
    bits = (y_true + 0.0).view(np.uint64)  # Adding zero turns -0 into 0.
    mixed = (bits ^ (bits >> np.uint64(32))) * _MIXER
    hashes: Integers = (mixed >> np.uint64(32)) % np.uint64(n_values)
    return hashes


def _rows_of_some_truths(y_true: Floats) -> Mask | slice:
    """Of many rows a share is enough, if it has all the repeats of each."""
    n_shares = len(y_true) // _MOST_ROWS_LOOKED_AT + 1
    return slice(None) if n_shares == 1 else hashes_of(y_true, n_shares) == 0


def _are_varied(y_true: Floats) -> bool:
    """Where a few values fill the column, as in counts, a truth does not stand for a case."""
    _, counts = np.unique(y_true, return_counts=True)
    n_pairs = len(y_true) ** 2
    n_equal_pairs = np.square(counts).sum()
    return bool(n_pairs >= _FEWEST_PAIRS * n_equal_pairs)


@np.errstate(all="ignore")
def _like_truths_agree(y_true: Floats, losses: Floats) -> bool:
    """Whether rows with one truth have losses more alike than rows with neighbouring truths do.

    A loss may depend on the truth, but then it does so for both kinds of pair.
    """
    # Ties are shuffled, or rows that are merely near each other in time would pass for repeats.
    order = np.lexsort((np.random.default_rng(0).random(len(y_true)), y_true))
    is_same = np.diff(y_true[order]) == 0
    n_same = np.count_nonzero(is_same)
    n_other = len(is_same) - n_same
    if min(n_same, n_other) < _FEWEST_PAIRS:
        return False
    series = squashed(losses[order])
    correlations = 1 - np.square(np.diff(series)) / (2 * np.square(series).mean())
    of_same = correlations[is_same]
    of_other = correlations[~is_same]
    gap = of_same.mean() - of_other.mean()
    standard_error = np.sqrt(of_same.var() / n_same + of_other.var() / n_other)
    return bool(gap > max(_LEAST_GAP, _STANDARD_ERRORS * standard_error))


def _count_repeats(y_true: Floats) -> int:
    """The number that divides the count of every value, unless chance would explain that."""
    _, counts = np.unique(y_true, return_counts=True)
    n_repeats = int(np.gcd.reduce(counts))
    if n_repeats <= 1:
        return 1
    n_cases = len(y_true) // n_repeats
    if n_cases <= FEWEST_UNITS or n_cases < n_repeats:
        return 1
    # The counts of a few values, such as ratings, often share a divisor. But then no stretch of
    # the rows is a copy of the next.
    stretches = np.sort(y_true.reshape(n_repeats, -1))
    are_copies = len(counts) > 2 and not np.diff(stretches, axis=0).any()
    chance = (1 / n_repeats) ** (len(counts) - 1)
    return n_repeats if are_copies or chance < _CHANCE_OF_A_DIVISOR else 1
