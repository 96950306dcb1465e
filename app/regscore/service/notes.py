"""The notes that scores give rise to."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from regscore.core.data.labels import lookalikes
from regscore.core.inference.gates import Gate
from regscore.core.inference.intervals import FEWEST_UNITS, MOST_UNDEFINED_SHARE, Method, Withheld, fewest_resamples
from regscore.core.inference.uncertainty import FEWEST_TIMES
from regscore.core.messages import Note, counted, listed, quoted
from regscore.core.metrics.skill import r2
from regscore.schemas.fields import Request
from regscore.service.lineup import Lineup
from regscore.service.slices import WHOLE, ScoredSlice, groups_in_words, method_of

_AMPLE_UNITS = 30
_MOST_ANSWER_GAP = 0.05

_ALIKE_IN_EVERY_SLICE = (Withheld.EXTREME, Withheld.FEW_RESAMPLES, Withheld.NOT_SEQUENTIAL, Withheld.NO_BUCKETS)
_WITHHELD = {
    Withheld.EXTREME: Note(
        "no_interval_for_extreme", "a value that rests on the most extreme rows cannot be bootstrapped"
    ),
    Withheld.FEW_UNITS: Note(
        "too_few_rows_for_interval",
        f"there are fewer than {FEWEST_UNITS} rows, clusters or series, counting unevenly weighted ones as fewer",
    ),
    Withheld.FEW_RESAMPLES: Note("too_few_resamples", "there are too few resamples for this confidence"),
    Withheld.BIASED_RESAMPLES: Note(
        "biased_resamples", "nearly all resamples lie to one side of the value, as with few rows for many outputs"
    ),
    Withheld.NOT_SEQUENTIAL: Note(
        "no_sequential_interval", "only a metric that merges has one that holds at every look"
    ),
    Withheld.FEW_TIMES: Note(
        "too_few_times_for_interval",
        f"the span has fewer than {FEWEST_TIMES} distinct times, or most of its weight lies at a few. That is too "
        "short to tell a lasting difference from a passing one. For a verdict on these times alone, give series and "
        "leave out time",
    ),
    Withheld.NO_BUCKETS: Note("no_interval_in_summary", "some of the summaries were made without confidence"),
    Withheld.THIN_TAIL: Note("too_few_rows_for_quantile", "too few rows lie beyond the quantile"),
    Withheld.UNDEFINED_RESAMPLES: Note(
        "undefined_resamples", f"the metric is undefined in more than {MOST_UNDEFINED_SHARE:.0%} of the resamples"
    ),
}


def why_withheld(reason: int) -> Note:
    """Its message is a clause."""
    return _WITHHELD[Withheld(reason)]


def notes_on_result(slices: Sequence[ScoredSlice], lineup: Lineup | None, request: Request) -> Iterator[Note]:
    yield from _worse_than_mean(slices[0], lineup)
    yield from _on_limits(slices[0].plan.gates)
    for scored in slices[1:]:
        if twins := lookalikes(scored.keys):
            cause = "differ only in letter case, spacing, width or a full stop"
            yield Note("similar_labels", f"Labels of {quoted(scored.by)} {cause}, and stay apart: {listed(twins)}.")
        if scored.plan.gates and request.gate_groups and (small := scored.sizes < request.min_group_size).any():
            cause = f"fewer than {counted(request.min_group_size, 'row')}"
            yield Note("groups_not_gated", f"The gates skip {scored.naming(small)}, with {cause}.")
    for scored in slices:
        yield from scored.notes
        if method := method_of(request):
            yield from _on_intervals(scored, method)
    if lineup is not None:
        yield from _on_comparison(slices[0], lineup, request.margin)


def notes_on_dropped_groups(dropped_keys: Mapping[str, Sequence[str]]) -> Iterator[Note]:
    for by, keys in dropped_keys.items():
        if keys:
            groups = groups_in_words(by, keys)
            yield Note("groups_dropped", f"Every row of {groups} was dropped, so no score or gate covers it.")


def uneven_missing(whole: ScoredSlice, lineup: Lineup) -> Iterator[tuple[int, Note]]:
    """A model that gives no answer where it is unsure takes its worst rows out of the comparison."""
    if whole.answer_rates is None:
        return
    rates = whole.answer_rates[:, 0].tolist()
    for model, name in lineup.challengers:
        if round(rates[lineup.baseline] - rates[model], 12) > _MOST_ANSWER_GAP:
            message = (
                f"{quoted(name)} has a prediction for {rates[model]:.1%} of the rows with a truth, and the baseline "
                f"for {rates[lineup.baseline]:.1%}. The rows that it lacks are not scored, and may be its worst. "
                "To accept that, add a gate on answer_rate."
            )
            yield model, Note("uneven_missing", message)


def _on_limits(gates: Sequence[Gate]) -> Iterator[Note]:
    for gate in gates:
        if gate.is_on_a_fraction and "%" not in gate.rule and abs(gate.threshold) > 1:
            meaning = f"{quoted(gate.rule)} limits a fraction, so {gate.threshold:g} means {gate.threshold * 100:g}%."
            yield Note("doubtful_limit", f"{meaning} For {gate.threshold:g}%, write the percent sign.")
        elif "%" in gate.rule and not gate.is_on_a_fraction:
            meaning = f"In {quoted(gate.rule)} the limit is {gate.threshold:g}, and not a share of anything."
            yield Note("doubtful_limit", f"{meaning} For an error relative to the target, gate wape or nrmse_mean.")


def _on_comparison(whole: ScoredSlice, lineup: Lineup, margin: float | None) -> Iterator[Note]:
    yield from (note for _, note in uneven_missing(whole, lineup))
    if lineup.tied.any():
        names = [lineup.names[model] for model in np.flatnonzero(lineup.tied.any(axis=1)).tolist()]
        message = (
            f"The baseline shares its bounds or quantiles with {listed(names)}, so those cannot tell them apart. "
            "Give each model its own: in its entry of models, or with {model} in the names of the columns."
        )
        yield Note("shared_bounds", message)
    if margin is not None and margin >= 1:
        meaning = f"margin is a fraction: {margin:g} lets a model be {margin * 100:g}% worse."
        yield Note("large_margin", f"{meaning} For 2%, give 0.02.")


def _on_intervals(scored: ScoredSlice, method: Method) -> Iterator[Note]:
    uncertainty = scored.uncertainty
    if uncertainty is None:
        return
    withheld = uncertainty.of_scores.withheld
    if uncertainty.of_differences is not None:
        withheld = np.concatenate([withheld, uncertainty.of_differences.withheld[:, :, [0] * withheld.shape[2]]])
    for reason, (code, cause) in _WITHHELD.items():
        affected = (withheld == reason).any(axis=(0, 2))
        if not affected.any() or (scored.by != WHOLE and reason in _ALIKE_IN_EVERY_SLICE):
            continue
        names = [scored.plan.metric_set.measures[at].name for at in np.flatnonzero(affected.any(axis=1))]
        message = f"No interval for {', '.join(names)}{scored.where(affected.any(axis=0))}: {cause}."
        if reason == Withheld.FEW_RESAMPLES:
            tail = method.tail(n_challengers=max(len(scored.scores) - 1, 1))
            message += f" Lower it, or set resamples to at least {fewest_resamples(tail)}."
        yield Note(code, message)
    small = (uncertainty.sizes.units < _AMPLE_UNITS) & (withheld == Withheld.NO).any(axis=(0, 1, 2))
    # Blocks of time are always few, and the intervals allow for that.
    if small.any() and not (scored.drawn and "time" in scored.drawn.unit):
        cause = f"fewer than {_AMPLE_UNITS} rows or clusters"
        yield Note("small_sample", f"The intervals{scored.where(small)} rest on {cause}, and run narrow.")


def _worse_than_mean(whole: ScoredSlice, lineup: Lineup | None) -> Iterator[Note]:
    for position, measure in enumerate(whole.plan.metric_set.measures):
        if measure.metric is not r2:
            continue
        for model, layers in enumerate(whole.scores[:, position, :, 0].tolist()):
            outputs = [name for name, value in zip(whole.plan.output_names, layers[1:], strict=False) if value < 0]
            if outputs or layers[0] < 0:
                whose = f" of {quoted(lineup.names[model])}" if lineup else ""
                where = f" for output {listed(outputs)}" if outputs else ""
                yield Note(
                    "worse_than_mean", f"r2{whose} is negative{where}: predicting the mean of y_true does better."
                )
