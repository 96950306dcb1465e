"""Finds rows that come several times, as in repeated cross-validation.

A case is one observation with all its repeats. Its rows share their truth.
"""

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.dependence.losses import squashed
from regscore.core.inference.withholding import FEWEST_UNITS

_MOST_ROWS_LOOKED_AT = 100_000
_MOST_CHANCE_OF_A_COMMON_DIVISOR = 0.005
_FEWEST_DISTINCT_TRUTHS = 20
_FEWEST_PAIRS = 20  # of rows with the same truth, and of rows with neighbouring truths
_LEAST_GAP = 0.2  # between the correlations of those two kinds of pair
_STANDARD_ERRORS = 3.5  # that the gap must exceed too
# 2**64 over the golden ratio. A product with it has well mixed upper bits.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def find_cases(y_true: Floats, losses: Floats, all_truths: Floats) -> Integers | None:
    """For each row, a code that its repeats share. None if no rows seem to be repeated.

    There are two signs of repeats: equal truths have alike losses, or the count of every truth is a
    multiple of one number.

    `losses` has each row's loss, or its difference from the baseline's. `all_truths` is `y_true`
    before any rows were dropped, which would spoil those counts.
    """
    if len(y_true) < 2 * FEWEST_UNITS:
        return None
    sample = _sample_by_truth(y_true)
    truths = y_true[sample]
    if _are_varied(truths) and _equal_truths_have_alike_losses(truths, losses[sample]):
        return codes_of_truths(y_true)
    known = all_truths[~np.isnan(all_truths)]
    n_repeats = _count_repeats(known[_sample_by_truth(known)])
    if n_repeats == 1:
        return None
    # Different cases share a truth, as ratings do. The rows that are most alike are taken for
    # repeats, which errs towards wider intervals.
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


def _sample_by_truth(y_true: Floats) -> Mask | slice:
    """A sample of the rows if they are many. It is chosen by truth, so repeats stay together."""
    n_parts = len(y_true) // _MOST_ROWS_LOOKED_AT + 1
    return slice(None) if n_parts == 1 else hashes_of(y_true, n_parts) == 0


def _are_varied(y_true: Floats) -> bool:
    """Whether the truths take many values, so that equal truths suggest one case.

    Counts and ratings do not. The values are counted by Simpson's index, all pairs of rows over
    the equal pairs, to which a rare value adds little.
    """
    _, counts = np.unique(y_true, return_counts=True)
    n_pairs = len(y_true) ** 2
    n_equal_pairs = np.square(counts).sum()
    return bool(n_pairs >= _FEWEST_DISTINCT_TRUTHS * n_equal_pairs)


@np.errstate(all="ignore")
def _equal_truths_have_alike_losses(y_true: Floats, losses: Floats) -> bool:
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
    # A number for each pair of neighbours. Its mean over some pairs is their correlation.
    correlations = 1 - np.square(np.diff(series)) / (2 * np.square(series).mean())
    of_same = correlations[is_same]
    of_other = correlations[~is_same]
    gap = of_same.mean() - of_other.mean()
    standard_error = np.sqrt(of_same.var() / n_same + of_other.var() / n_other)
    return bool(gap > max(_LEAST_GAP, _STANDARD_ERRORS * standard_error))


def _count_repeats(y_true: Floats) -> int:
    """How often each case comes, or 1 if none seems to be repeated.

    That is the number that divides the count of every truth, unless chance would explain it.
    """
    _, counts = np.unique(y_true, return_counts=True)
    n_repeats = int(np.gcd.reduce(counts))
    if n_repeats <= 1:
        return 1
    n_cases = len(y_true) // n_repeats
    if n_cases <= FEWEST_UNITS or n_cases < n_repeats:
        return 1
    # The counts of a few values, such as ratings, often share a divisor by chance. The divisor is
    # still believed if the rows fall into that many stretches, which all hold the same truths.
    stretches = np.sort(y_true.reshape(n_repeats, -1))
    are_copies = len(counts) > 2 and not np.diff(stretches, axis=0).any()
    chance = (1 / n_repeats) ** (len(counts) - 1)
    return n_repeats if are_copies or chance < _MOST_CHANCE_OF_A_COMMON_DIVISOR else 1
