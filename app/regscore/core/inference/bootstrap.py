"""How intervals follow from the scores of resamples, whatever those were drawn from."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.inference.interval_methods import (
    bca_interval,
    median_bias,
    percentile_interval,
    sequential_critical_value,
    sequential_risk,
    standard_error,
)
from regscore.core.inference.intervals import (
    EffectiveSizes,
    IntervalOptions,
    Intervals,
    Uncertainty,
    ranges_of_differences,
    ranges_of_scores,
)
from regscore.core.inference.resampling import Replicates
from regscore.core.inference.shares import independent_trials, with_unseen_misses
from regscore.core.inference.verdicts import overall_differences
from regscore.core.inference.withholding import (
    MOST_MEDIAN_BIAS,
    MOST_UNDEFINED_SHARE,
    Withheld,
    withheld_in_advance,
)
from regscore.core.metrics.measure import Measure


def build_intervals(
    replicates_of: Callable[[Mask], Iterable[Replicates]],
    sizes: EffectiveSizes,
    scores: Floats,
    measures: Sequence[Measure],
    options: IntervalOptions,
    baseline: int | None,
) -> Uncertainty:
    """The intervals of the scores and, with a `baseline`, of each model's differences from it.

    `replicates_of` resamples the groups that it is given.
    """
    of_scores = _ScoreIntervals(scores, measures, sizes, options, options.tail())
    of_differences = None
    if baseline is not None:
        of_differences = _DifferenceIntervals(scores, measures, sizes, options, baseline)

    if of_scores.intervals.is_given.any():
        # Groups are chosen by their size alone, so that no interval depends on the other measures.
        for replicates in replicates_of(sizes.units >= options.fewest_units):
            bias = median_bias(scores[..., replicates.groups], replicates.bootstrap)
            is_biased = np.abs(bias) > MOST_MEDIAN_BIAS
            of_scores.add(replicates, bias, is_biased)
            if of_differences is not None:
                of_differences.add(replicates, is_biased)

    score_intervals = of_scores.finish()
    if of_differences is None:
        return Uncertainty(score_intervals, None, sizes)
    return Uncertainty(score_intervals, of_differences.finish(score_intervals), sizes)


class _IntervalBuilder:
    """Fills in the intervals of some estimates, a batch of groups at a time."""

    def __init__(
        self,
        estimates: Floats,
        measures: Sequence[Measure],
        sizes: EffectiveSizes,
        options: IntervalOptions,
        tail: float,
    ) -> None:
        self._estimates = estimates
        self._measures = measures
        self._sizes = sizes
        self._tail = tail
        self._sequential_z = None
        if options.sequential:
            n_units = sizes.units.clip(2)  # Student's t needs a degree of freedom.
            self._sequential_z = sequential_critical_value(tail, n_units, sizes.rows)
        self.intervals = Intervals.absent(estimates.shape)
        self.intervals.withheld[:] = withheld_in_advance(
            estimates,
            measures,
            sizes.units,
            tail=tail,
            resamples=options.resamples,
            fewest_units=options.fewest_units,
        )

    def _fill(
        self, groups: Integers, bootstrap: Floats, ends: tuple[Floats, Floats], is_biased: Mask
    ) -> None:
        """Stores the intervals of some groups, or the reason why there are none.

        `ends` hold for one look at the data. Sequential intervals are built from the standard
        error instead, though for a metric that does not merge they also span `ends`.
        """
        estimates = self._estimates[..., groups]
        error = standard_error(bootstrap, estimates)
        low, high = ends
        if self._sequential_z is not None:
            with np.errstate(over="ignore"):
                margin = self._sequential_z[groups] * error
                # A quantile moves in jumps, so its standard error alone may say too little.
                is_smooth = np.array([measure.is_mergeable for measure in self._measures])
                is_smooth = is_smooth.reshape(-1, 1, 1)
                low = np.where(is_smooth, estimates - margin, np.minimum(low, estimates - margin))
                high = np.where(is_smooth, estimates + margin, np.maximum(high, estimates + margin))

        is_often_undefined = np.isnan(bootstrap).mean(axis=0) > MOST_UNDEFINED_SHARE
        is_unsound = is_often_undefined | ~(np.isfinite(low) & np.isfinite(high))
        withheld = self.intervals.withheld[..., groups]
        is_given = withheld == Withheld.NO
        withheld[is_given & is_biased] = Withheld.BIASED_RESAMPLES
        withheld[is_given & is_unsound] = Withheld.UNDEFINED_RESAMPLES

        # An interval holds its value, so a gate on it is never easier than a gate on the value.
        low = np.minimum(low, estimates)
        high = np.maximum(high, estimates)
        self.intervals.put((..., groups), Intervals(low, high, error, withheld))

    def _finished(self, trials: Floats, ranges: Floats) -> Intervals:
        """The intervals, with those of shares widened for so many `trials`, and kept in range."""
        self.intervals.blank(~self.intervals.is_given)
        risk = np.array(self._tail)
        if self._sequential_z is not None:
            risk = sequential_risk(self._sequential_z)
        widened = with_unseen_misses(self.intervals, self._estimates, self._measures, risk, trials)
        return widened.clipped(ranges)


class _ScoreIntervals(_IntervalBuilder):
    """Bias-corrected and accelerated (BCa) intervals."""

    def add(self, replicates: Replicates, bias: Floats, is_biased: Mask) -> None:
        n_units = self._sizes.units[replicates.groups]
        ends = bca_interval(replicates.bootstrap, bias, replicates.jackknife, self._tail, n_units)
        self._fill(replicates.groups, replicates.bootstrap, ends, is_biased)

    def finish(self) -> Intervals:
        # Only a share of 0 or 1 is the same in every resample, and needs widening.
        trials = np.where(np.isin(self._estimates, (0, 1)), self._sizes.units, np.nan)
        return self._finished(trials, ranges_of_scores(self._measures))


class _DifferenceIntervals(_IntervalBuilder):
    """Percentile intervals. On heavy tails, BCa calls an equal challenger better more often."""

    def __init__(
        self,
        scores: Floats,
        measures: Sequence[Measure],
        sizes: EffectiveSizes,
        options: IntervalOptions,
        baseline: int,
    ) -> None:
        differences = overall_differences(scores, measures, baseline)
        n_challengers = len(scores) - 1
        super().__init__(differences, measures, sizes, options, options.tail(n_challengers))
        self._scores = scores
        self._baseline = baseline

    def add(self, replicates: Replicates, is_score_biased: Mask) -> None:
        bootstrap = overall_differences(replicates.bootstrap, self._measures, self._baseline)
        ends = percentile_interval(bootstrap, self._tail, self._sizes.units[replicates.groups])
        is_either_biased = is_score_biased | is_score_biased[self._baseline]
        is_overall_biased = is_either_biased[:, :, :1]  # the overall score is the first output
        self._fill(replicates.groups, bootstrap, ends, is_overall_biased)

    def finish(self, of_scores: Intervals) -> Intervals:
        # A difference of shares rests on the trials of the less sure model, or at least the units.
        of_each_model = independent_trials(self._scores, of_scores, self._sizes, self._tail)
        of_less_sure_model = np.fmin(of_each_model, of_each_model[self._baseline])
        trials = np.fmax(of_less_sure_model, self._sizes.units)
        return self._finished(trials, ranges_of_differences(self._measures))
