"""Finds the numbers that instruments, grids and older programs write in place of a missing value.

Any of them can be real data too, so it counts only where it lies far beyond all other values.
"""

import math
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Mask

_NINES = (999.9, 999.99, 9999, 9999.9, 9999.99, *(10**digits - 1 for digits in range(5, 11)))
_ENDS_OF_INTEGERS = (2**15 - 1, 2**15, 2**16 - 1, 2**31 - 1, 2**31, 2**32 - 1)
# netCDF's default, the ends of float32 and float64, and the conventions of climate archives.
_VAST = (9.96921e36, 3.4028235e38, 1.7976931348623157e308, 9.99e33, 1e20, 1e30, 1e34, 1e35, 1e36)
_VAST_TOLERANCE = 1e-3  # They are often printed with three digits.
_SMALLEST_VAST = 1e19
# A vast fill value must be this many times any other value. Real data of that size, such as the
# masses of stars, is skewed.
_LEAST_VAST_FACTOR = 1e6

# For each fill value, how far it must lie from the other values, in multiples of their range. The
# likelier real data is to hold the number, the further. A positive 999 is too common to be listed.
_UNMISTAKABLE = 0
_DISTANCES = {
    **{-size: _UNMISTAKABLE for size in (999, *_NINES, *_ENDS_OF_INTEGERS)},
    **dict.fromkeys((-99, -99.9, -99.99), 1),
    **dict.fromkeys((*_NINES, *_ENDS_OF_INTEGERS), 10),
}
# Each is also listed as it comes out of a float32 column.
_DISTANCES |= {float(np.float32(value)): distance for value, distance in _DISTANCES.items()}

_FEWEST_FOR_A_RANGE = 5  # Fewer other values say too little of where real data lies.
_FURTHER_IF_ALONE = 10  # The one dear item of a shop may well cost 9,999.


class FillValues(NamedTuple):
    cells: Mask
    others: tuple[float, float] | None  # the range of the other values, if there are any


def may_be_fill_value(value: float) -> bool:
    return _distance_needed(value) is not None


def find_fill_values(values: Floats) -> FillValues | None:
    """The fill values among the values of one output, or None. NaN and infinity are ignored."""
    others = values[np.isfinite(values)]
    suspects: list[float] = []
    while len(others):  # One fill value may hide another, so the extremes are peeled off in turn.
        ends = [end for end in (others.min(), others.max()) if may_be_fill_value(end)]
        if not ends or len(suspects) > len(_DISTANCES):
            break
        suspects += ends
        others = others[~np.isin(others, ends)]

    found = [suspect for suspect in suspects if _lies_far(float(suspect), values, others)]
    if not found:
        return None
    span = (float(others.min()), float(others.max())) if len(others) else None
    return FillValues(np.isin(values, found), span)


def _distance_needed(value: float) -> int | None:
    """How many ranges the number must lie from the others. None if it is no known fill value."""
    size = abs(value)
    if size < _SMALLEST_VAST:
        return _DISTANCES.get(value)
    if any(math.isclose(size, each, rel_tol=_VAST_TOLERANCE) for each in _VAST):
        return _UNMISTAKABLE
    return None


def _lies_far(suspect: float, values: Floats, others: Floats) -> bool:
    """Whether the suspect is far enough from the `others`: the values that are not suspects."""
    distance = _distance_needed(suspect) or 0
    if distance and len(others) < _FEWEST_FOR_A_RANGE:
        return False
    if not len(others):
        return True
    low = float(others.min())
    high = float(others.max())
    if abs(suspect) >= _SMALLEST_VAST:
        return max(-low, high) < abs(suspect) / _LEAST_VAST_FACTOR
    if suspect > 0 and np.count_nonzero(values == suspect) == 1:
        distance *= _FURTHER_IF_ALONE
    gap = low - suspect if suspect < 0 else suspect - high
    others_reach_halfway = gap <= abs(suspect) / 2
    return not others_reach_halfway and gap > distance * (high - low)
