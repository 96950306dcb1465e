"""Chooses what to resample, from how the rows depend on each other.

| The rows have             | What is drawn                                             |
|---------------------------|-----------------------------------------------------------|
| no labels and no times    | rows                                                      |
| clusters, or else series  | those                                                     |
| times                     | blocks of time                                            |
| both                      | each in turn, and the intervals are combined by `two_way` |

The rows, clusters or series are called subjects here: what is independent at any one time.

Where the rows also show repeats or alike neighbours, whole cases or blocks of rows are drawn too,
and the widest interval is kept.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.dataset import Dataset
from regscore.core.inference.intervals import IntervalOptions, Uncertainty
from regscore.core.inference.row_bootstrap import RowBootstrap
from regscore.core.inference.sampling_units import SamplingUnits
from regscore.core.inference.two_way import two_way_uncertainty
from regscore.core.inference.widening import widest, withhold_for_few_times, withhold_if_lasting
from regscore.core.inference.withholding import (
    FEWEST_SHARED_TIMES,
    FEWEST_TIMES,
    FEWEST_UNITS,
)
from regscore.core.metrics.metric_set import MetricSet


class ResamplingScheme(NamedTuple):
    """What the intervals rest on."""

    unit: str  # what is drawn in the first group, as a reply names it
    n: int  # how many of those the first group has
    at_given_times: Sequence[int] = ()  # the groups whose intervals hold only for their own times


def estimate_uncertainty(
    dataset: Dataset,
    metric_set: MetricSet,
    scores: Floats,
    options: IntervalOptions,
    baseline: int | None,
) -> tuple[Uncertainty, ResamplingScheme]:
    """The intervals of a dataset's scores and, with a `baseline`, of the models' differences.

    Also gives the scheme, which says what was drawn.
    """
    bootstrap = RowBootstrap(dataset, metric_set, scores, options, baseline)
    subjects, scheme = _subjects_of(dataset)
    if "time" in dataset.times:
        uncertainty, scheme = _over_time(bootstrap, subjects, scheme)
    else:
        uncertainty = bootstrap.over(subjects)

    dependence = dataset.dependence
    if dependence.cases is not None:
        cases = SamplingUnits.sharing(dependence.cases, dataset.grouping)
        uncertainty = widest(uncertainty, bootstrap.over(cases))
        scheme = _scheme_of("repeated_row", cases)
    if dependence.neighbours_are_alike:
        blocks = SamplingUnits.row_blocks(dataset)
        uncertainty = widest(uncertainty, bootstrap.over(blocks), only_where=dependence.along_rows)
        scheme = _scheme_of("row_block", blocks)._replace(at_given_times=scheme.at_given_times)
    if not options.is_about_these_times:
        withhold_if_lasting(uncertainty, dependence.along_rows)
    return uncertainty, scheme


def _subjects_of(dataset: Dataset) -> tuple[SamplingUnits, ResamplingScheme]:
    """The units that are independent at any one time: clusters, or else series, or else rows."""
    groups = dataset.grouping
    if "clusters" in dataset.labels:
        # By their first rows, so that the draws do not depend on what the clusters are called.
        units = SamplingUnits.sharing(dataset.labels["clusters"].codes, groups, by_first_row=True)
        return units, _scheme_of("cluster", units)
    if "series" in dataset.labels:
        # By their names, so that the draws do not depend on the order of the rows.
        series = dataset.labels["series"]
        units = SamplingUnits.sharing(series.places_among(sorted(series.keys)), groups)
        return units, _scheme_of("series", units)
    units = SamplingUnits(groups)
    return units, _scheme_of("row", units)


def _scheme_of(unit: str, units: SamplingUnits) -> ResamplingScheme:
    return ResamplingScheme(unit, int(units.grouping.sizes[0]))


def _over_time(
    bootstrap: RowBootstrap, subjects: SamplingUnits, of_subjects: ResamplingScheme
) -> tuple[Uncertainty, ResamplingScheme]:
    """Resamples blocks of time, the subjects, or both, as each group has enough of them."""
    dataset = bootstrap.dataset
    blocks, n_times = SamplingUnits.time_blocks(dataset)
    uncertainty = bootstrap.over(blocks, fewest_units=FEWEST_SHARED_TIMES)
    draws = _what_groups_draw(bootstrap, subjects, n_times, n_blocks=uncertainty.sizes.units)

    if draws.both.any() and not draws.has_few_times.all():
        uncertainty = two_way_uncertainty(
            bootstrap,
            over_times=uncertainty,
            over_subjects=bootstrap.over(subjects),
            over_cells=bootstrap.over(subjects.crossed(blocks, dataset.grouping)),
            groups=draws.both,
        )
    if draws.subjects_alone.any():
        uncertainty.overwrite(draws.subjects_alone, bootstrap.over(subjects))
    withhold_for_few_times(uncertainty, draws.nothing)

    # Errors that stay alike for most of the span leave as good as no times to draw from. A group
    # with many series then keeps its interval, for these times alone. The others lose theirs.
    at_given_times = draws.subjects_alone
    persistence = dataset.dependence.over_time
    if persistence and not bootstrap.options.is_about_these_times:
        has_many_series = draws.may_take_times_as_given
        withhold_if_lasting(uncertainty, persistence, groups=~has_many_series)
        # Only the differences matter here, since a verdict rests on them.
        # With one model, `of_differences` holds the result for its scores.
        if persistence.of_differences.outlasts_span.any():
            at_given_times = has_many_series

    scheme = _scheme_over_time(draws, _scheme_of("time_block", blocks), of_subjects)
    return uncertainty, scheme._replace(at_given_times=np.flatnonzero(at_given_times).tolist())


class _Draws(NamedTuple):
    """What each group draws. It is blocks of time alone, unless a mask says otherwise."""

    both: Mask  # The group has many clusters or series to draw beside the blocks of time.
    has_few_times: Mask  # This overrides `both`: the group draws `subjects_alone`, or `nothing`.
    # The group can do with an interval for its own times alone.
    # That takes many series, or in a diagnosis many subjects of any kind.
    may_take_times_as_given: Mask

    @property
    def subjects_alone(self) -> Mask:
        """The interval is then for these times, and for other subjects."""
        return self.has_few_times & self.may_take_times_as_given

    @property
    def nothing(self) -> Mask:
        return self.has_few_times & ~self.may_take_times_as_given


def _what_groups_draw(
    bootstrap: RowBootstrap, subjects: SamplingUnits, n_times: Integers, n_blocks: Floats
) -> _Draws:
    dataset = bootstrap.dataset
    has_series = "series" in dataset.labels
    is_about_these_times = bootstrap.options.is_about_these_times
    has_many_subjects = subjects.effective_count(dataset.scaled_weights) >= FEWEST_UNITS
    subjects_span_rows = subjects.of_row is not None

    has_few_times = (n_times < FEWEST_TIMES) | (n_blocks < FEWEST_UNITS)
    if has_series and not is_about_these_times:
        # Beside many series, the times need only show the shocks that hit them all.
        shows_shocks = has_many_subjects & (n_blocks >= FEWEST_SHARED_TIMES)
        has_few_times &= ~shows_shocks
    return _Draws(
        both=has_many_subjects & subjects_span_rows,
        has_few_times=has_few_times,
        may_take_times_as_given=has_many_subjects & (has_series or is_about_these_times),
    )


def _scheme_over_time(
    draws: _Draws, of_blocks: ResamplingScheme, of_subjects: ResamplingScheme
) -> ResamplingScheme:
    """The scheme of the first group, which is the one that a reply names."""
    if draws.subjects_alone[0]:
        return of_subjects
    if draws.both[0]:
        unit = f"{of_subjects.unit}_and_{of_blocks.unit}"
        return ResamplingScheme(unit, min(of_blocks.n, of_subjects.n))
    return of_blocks
