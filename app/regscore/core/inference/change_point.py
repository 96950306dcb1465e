"""When a rise that still lasts began."""

import numpy as np

from regscore.core.data.arrays import Floats, Integers

_STANDARD_ERRORS = 3  # by which a rise must stand out from the noise
_MAD_OF_A_NORMAL = 0.6745  # its median absolute deviation, in standard deviations
# The last fifth of a rise, and at least this many periods, must show that it still lasts.
_FEWEST_LAST_PERIODS = 3


def start_of_lasting_rise(rises: Floats, sizes: Integers, tolerated: float) -> int | None:
    """The first period of the rise, or None if the last periods show none.

    `rises` says how much worse than the reference each period is, and `sizes` how many rows it
    has. The rises are fitted by one step up from zero, which must be higher than `tolerated`. The
    fit goes by absolute distances, so that one bad period does not sway it.
    """
    if len(rises) < 2:
        return None
    residuals = [_residuals(rises, start) for start in range(len(rises))]
    start = int(np.argmin([np.abs(each) @ sizes for each in residuals]))

    since_then = rises[start:]
    level = np.median(since_then)
    noise = np.median(np.abs(residuals[start])) / _MAD_OF_A_NORMAL
    is_real = level > max(tolerated, _STANDARD_ERRORS * noise / np.sqrt(len(since_then)))
    n_last = max(len(since_then) // 5, _FEWEST_LAST_PERIODS)
    still_lasts = np.median(since_then[-n_last:]) > level / 2
    return start if is_real and still_lasts else None


def _residuals(rises: Floats, start: int) -> Floats:
    """What is left after a step from zero to the median of the periods from `start` on."""
    return np.append(rises[:start], rises[start:] - np.median(rises[start:]))
