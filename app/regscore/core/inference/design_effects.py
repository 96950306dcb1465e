"""How much more the errors vary from period to period than independent rows would make them.

That factor is the design effect. It is estimated from the steps between neighbouring runs of rows.
A lasting change is one such step and is left out, so it does not widen its own interval.
"""

from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.statistics.terms import ABSOLUTE_ERROR, ERROR, SQUARED_ERROR, Term
from regscore.core.statistics.timeline import Timeline

# The rows are cut into this many runs. Many short ones measure a small effect well, and a few long
# ones show shocks that last for days.
_SHORT_RUNS = 60
_LONG_RUNS = 15
_FEWEST_ROWS_IN_A_RUN = 20
_FEWEST_STEPS = 5
_FREEDOM_OF_A_STEP = 0.67  # under one degree, since neighbouring steps share a run
_STANDARD_ERRORS = 3.4  # by which a factor must exceed 1 to be sure
# A squared step that is so large comes from one bad day. That is no noise, so it is left out.
_TIMES_THE_MEDIAN_OF_AN_OUTLIER = 30


class DesignEffects(NamedTuple):
    """The design effect of each group. It is NaN where there are too few rows or times to tell."""

    factor: Floats
    freedom: Floats  # the degrees of freedom of that estimate

    @property
    def is_sure(self) -> Mask:
        """Whether the factor is above 1 by more than chance."""
        return self.factor > 1 + _STANDARD_ERRORS * np.sqrt(2 / self.freedom)

    def select(self, groups: Integers) -> "DesignEffects":
        return DesignEffects(self.factor[groups], self.freedom[groups])

    def replaced(self, where: Mask, other: "DesignEffects") -> "DesignEffects":
        """A copy, with the other's design effects in some groups."""
        return DesignEffects(
            factor=np.where(where, other.factor, self.factor),
            freedom=np.where(where, other.freedom, self.freedom),
        )


class FoundEffects(NamedTuple):
    """What short and long runs show together, for each group."""

    largest: DesignEffects
    any_is_sure: Mask  # The sure one need not be the largest, which may rest on few runs.


def design_effects(timeline: Timeline, *, signed: bool) -> FoundEffects:
    """The design effects of the absolute errors and, if `signed`, of the signed errors too."""
    short = timeline.in_runs(_SHORT_RUNS, _FEWEST_ROWS_IN_A_RUN)
    groups = short.cells_by_group
    short_runs_in_a_long = np.ceil(groups.sizes / _LONG_RUNS).astype(np.intp)
    terms = [ABSOLUTE_ERROR, ERROR] if signed else [ABSOLUTE_ERROR]
    found = []
    for term in terms:
        places = _places_from_the_change(short, term)
        change_times = short.starts[places == 0]
        # Counted from the change, so that no long run straddles it.
        long = short.pooled(places // groups.broadcast(short_runs_in_a_long))
        for runs in (short, long):
            found.append(_robust_means(_squared_steps(runs, term, change_times)))

    factors = np.array([each.factor for each in found])
    freedoms = np.array([each.freedom for each in found])
    largest = np.nan_to_num(factors).argmax(axis=0)
    each_group = np.arange(groups.count)
    return FoundEffects(
        largest=DesignEffects(factors[largest, each_group], freedoms[largest, each_group]),
        any_is_sure=np.logical_or.reduce([each.is_sure for each in found]),
    )


@np.errstate(all="ignore")
def _places_from_the_change(runs: Timeline, term: Term) -> Integers:
    """Each run's place in its group, where place 0 is the first run after the likeliest change.

    That change is the cut at which the means before and after it differ most surely.
    """
    groups = runs.cells_by_group
    places = groups.places()
    means = np.nan_to_num(runs.errors.mean(term).sum(axis=0))
    deviations = means - groups.broadcast(groups.sum(means) / groups.sizes)
    # Each group's deviations add up to zero, so the running total starts anew in each.
    total_before = np.cumsum(deviations) - deviations
    n_after = groups.broadcast(groups.sizes) - places
    gain = np.square(total_before) / (places * n_after)
    best = groups.argsort(np.where(places > 0, gain, -1))[groups.lasts]
    return places - groups.broadcast(places[best])


@np.errstate(all="ignore")
def _squared_steps(runs: Timeline, term: Term, change_times: Floats) -> Floats:
    """The squared step from each run's mean to the next one's, in standard errors.

    It has a line for each group, padded by NaN. The step at the group's change is left out.
    """
    means = runs.errors.mean(term)
    variances = (runs.errors.mean(SQUARED_ERROR) - np.square(means)) / (runs.sizes - 1)
    by_output = np.square(np.diff(means)) / (variances[:, 1:] + variances[:, :-1])
    squares = by_output.mean(axis=0)

    groups = runs.cells_by_group
    places = groups.places()
    follows_a_step = (places > 0) & (runs.starts != change_times[runs.groups])
    steps = np.flatnonzero(follows_a_step[1:] & np.isfinite(squares))
    padded = np.full((groups.count, groups.sizes.max()), np.nan)
    padded[runs.groups[steps], places[steps]] = squares[steps]
    return padded


@np.errstate(all="ignore")
def _robust_means(squares: Floats) -> DesignEffects:
    """Each group's design effect: the mean of its squared steps, without the outliers."""
    n_steps = np.count_nonzero(~np.isnan(squares), axis=1)
    ascending = np.sort(squares, axis=1)  # NaN sorts last
    median = np.take_along_axis(ascending, n_steps[:, np.newaxis] // 2, axis=1)
    is_kept = ascending <= _TIMES_THE_MEDIAN_OF_AN_OUTLIER * median
    mean = np.where(is_kept, ascending, 0).sum(axis=1) / is_kept.sum(axis=1)

    can_tell = n_steps >= _FEWEST_STEPS
    freedom = np.where(can_tell, _FREEDOM_OF_A_STEP * n_steps, np.nan)
    return DesignEffects(np.where(can_tell, mean, np.nan), freedom)
