"""The checks that give a result its notes. These read the scores; those that need the rows are in `row_notes`."""

from collections.abc import Iterator

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.grouping import Grouping
from regscore.core.data.labels import lookalikes
from regscore.core.inference.withholding import WHY_WITHHELD, Withheld, fewest_resamples
from regscore.core.messages import Note, option
from regscore.core.metrics.absolute import rmse
from regscore.core.metrics.measure import Measure, listed_metrics
from regscore.core.metrics.metric_set import MetricSet
from regscore.core.metrics.skill import r2
from regscore.core.phrases import counted, listed, quoted
from regscore.core.rounding import exact_percent, percent, written
from regscore.core.statistics.of_dataset import statistics_of
from regscore.service.decision import seldom_answering
from regscore.service.plan import method_of
from regscore.service.result import Result
from regscore.service.slices import WHOLE, groups_in_words

_AMPLE_UNITS = 30
_MOST_DOMINANT_ROWS = 3
_ALIKE_IN_EVERY_SLICE = (
    Withheld.EXTREME,
    Withheld.FEW_RESAMPLES,
    Withheld.NOT_SEQUENTIAL,
    Withheld.NO_BUCKETS,
)


def _worse_than_mean(result: Result) -> Iterator[Note]:
    plan = result.whole.plan
    for position, measure in enumerate(plan.measures):
        if measure.metric is not r2:
            continue
        for model, (overall, *by_output) in enumerate(
            result.whole.scores[:, position, :, 0].tolist()
        ):
            outputs = [
                name for name, value in zip(plan.output_names, by_output, strict=False) if value < 0
            ]
            if outputs or overall < 0:
                whose = f" of {quoted(result.models.names[model])}" if result.models else ""
                where = f" for output {listed(outputs)}" if outputs else ""
                message = (
                    f"R²{whose} is negative{where}: predicting the mean of y_true does better."
                )
                yield Note(NoteCode.WORSE_THAN_MEAN, message)


def _doubtful_limits(result: Result) -> Iterator[Note]:
    for gate in result.whole.plan.gates:
        rule, limit = quoted(gate.rule), gate.threshold
        if gate.is_on_a_fraction and "%" not in gate.rule and abs(limit) > 1:
            meaning = f"{rule} limits a fraction, so {written(limit)} means {exact_percent(limit)}."
            yield Note(
                NoteCode.DOUBTFUL_LIMIT, f"{meaning} For {written(limit)}%, write the percent sign."
            )
        elif "%" in gate.rule and not gate.is_on_a_fraction:
            meaning = f"In {rule} the limit is {written(limit)}, and not a share of anything."
            yield Note(
                NoteCode.DOUBTFUL_LIMIT,
                f"{meaning} For an error relative to the target, gate WAPE or nrmse_mean.",
            )


def _groups(result: Result) -> Iterator[Note]:
    options = result.options
    for scored in result.slices[1:]:
        if twins := lookalikes(scored.keys):
            cause = "differ only in letter case, spacing, width or a full stop"
            yield Note(
                NoteCode.SIMILAR_LABELS,
                f"Labels of {quoted(scored.by)} {cause}, and stay apart: {listed(twins)}.",
            )
        if (
            (scored.plan.gates or result.changes)
            and options.gate_groups
            and (small := scored.sizes < options.min_group_size).any()
        ):
            cause = f"fewer than {counted(options.min_group_size, 'row')}"
            yield Note(
                NoteCode.GROUPS_NOT_GATED,
                f"The gates skip {scored.name_groups(small)}, with {cause}.",
            )
        if dropped := result.dropped_keys[scored.by]:
            groups = groups_in_words(scored.by, dropped)
            yield Note(
                NoteCode.GROUPS_DROPPED,
                f"Every row of {groups} was dropped, so no score or gate covers it.",
            )


def _intervals(result: Result) -> Iterator[Note]:
    method = method_of(result.options)
    for scored in result.slices:
        yield from scored.notes
        if method is None or scored.uncertainty is None:
            continue
        withheld, of_differences = (
            scored.uncertainty.of_scores.withheld,
            scored.uncertainty.of_differences,
        )
        if of_differences is not None:
            withheld = np.concatenate(
                [withheld, np.broadcast_to(of_differences.withheld, withheld.shape)]
            )
        for reason, (code, cause) in WHY_WITHHELD.items():
            affected = (withheld == reason).any(axis=(0, 2))
            if not affected.any() or (scored.by != WHOLE and reason in _ALIKE_IN_EVERY_SLICE):
                continue
            measures = [scored.plan.measures[at] for at in np.flatnonzero(affected.any(axis=1))]
            message = f"No interval for {listed_metrics(measures)}{scored.where(affected.any(axis=0))}: {cause}."
            if reason == Withheld.FEW_RESAMPLES:
                enough = fewest_resamples(method.tail(n_tests=max(len(scored.scores) - 1, 1)))
                message += f" Lower it, or set {option('resamples')} to at least {enough}."
            yield Note(code, message)
        if scored.resampling and (groups := scored.resampling.at_given_times):
            where = scored.where(np.isin(range(len(scored.keys)), groups))
            message = (
                f"With so few times, the intervals{where} come from the series or rows alone. They hold for these "
                "times: at others, a shock to them all could turn a verdict."
            )
            yield Note(NoteCode.THESE_TIMES_ONLY, message)
        small = (scored.uncertainty.sizes.units < _AMPLE_UNITS) & (withheld == Withheld.NO).any(
            axis=(0, 1, 2)
        )
        # Blocks of time are always few, and the intervals allow for that.
        if small.any() and not (scored.resampling and "time" in scored.resampling.unit):
            cause = f"fewer than {_AMPLE_UNITS} rows or clusters"
            yield Note(
                NoteCode.SMALL_SAMPLE,
                f"The intervals{scored.where(small)} rest on {cause}, and run narrow.",
            )


def _comparison(result: Result) -> Iterator[Note]:
    models, margin = result.models, result.options.margin
    if margin is not None and margin >= 1:
        meaning = f"{option('margin')} is a fraction: {written(margin)} lets a model be {exact_percent(margin)} worse."
        yield Note(NoteCode.LARGE_MARGIN, f"{meaning} For 2%, give 0.02.")
    if models is None:
        return
    for model in seldom_answering(result.whole, models):
        advice = "The rows that it lacks are not scored, and may be its worst."
        advice += " To accept that, add a gate on answer_rate."
        yield Note(NoteCode.UNEVEN_MISSING, f"{answer_rates_in_words(result, model)}. {advice}")
    if sharing := sorted({model for model, _ in models.shared}):
        message = (
            f"The baseline shares its bounds or quantiles with {listed([models.names[model] for model in sharing])}, "
            "so those cannot tell them apart. Give each model its own: in its entry of models, or with {model} in the "
            "names of the columns."
        )
        yield Note(NoteCode.SHARED_BOUNDS, message)


def answer_rates_in_words(result: Result, model: int) -> str:
    assert result.models is not None
    assert result.whole.answer_rates is not None
    own, of_baseline = (
        percent(result.whole.answer_rates[at, 0], digits=3)
        for at in (model, result.models.baseline)
    )
    name = quoted(result.models.names[model])
    return f"{name} has a prediction for {own} of the rows with a truth, and the baseline for {of_baseline}"


def _dominant_rows(result: Result) -> list[Note]:
    """Where one row holds most of the squared error, RMSE and R² say little about the others."""
    whole, rows, n_rows = result.whole, result.rows, int(result.whole.sizes[0])
    usual_share = usual_share_of_a_row(n_rows)
    if not whole.plan.reads_squares or (
        whole.own_sizes is None and whole.largest_share <= usual_share
    ):
        return []
    if rows is None:
        cause = f"One row holds {_most(whole.largest_share)} of the squared error."
        return [
            Note(
                NoteCode.DOMINANT_ROW,
                f"{cause} max_error gives its size, and a report shows the row.",
            )
        ]

    dataset, origin, notes = rows.dataset, result.origin, list[Note]()
    weights = 1 if dataset.scaled_weights is None else dataset.scaled_weights[0]
    for model, output in np.ndindex(len(dataset.predictions), dataset.n_outputs):
        with np.errstate(all="ignore"):
            misses = np.abs(dataset.predictions[model].point[output] - dataset.y_true[output])
            squares = np.square(misses / misses.max(initial=0)) * weights
            share = squares.max(initial=0) / squares.sum()
        if not share > usual_share or len(notes) == _MOST_DOMINANT_ROWS:
            continue
        row = int(squares.argmax())
        others = dataset.select(np.delete(np.arange(n_rows), row), Grouping.single(n_rows - 1))
        scores = MetricSet((Measure(rmse), Measure(r2))).score(statistics_of(others, model))
        own_rmse, own_r2 = scores[:, output + (dataset.n_outputs > 1), 0].tolist()
        number = origin.row_number(row if rows.kept is None else int(rows.kept[row]))
        place = f"The row at index {number}" if origin.counts_from_zero else f"Row {number}"
        where = (
            f" for output {quoted(whole.plan.output_names[output])}"
            if dataset.n_outputs > 1
            else ""
        )
        cause = f"{place} holds {_most(share)} of the squared error{rows.whose(model)}{where}."
        of_r2 = "" if np.isnan(own_r2) else f" and R² is {written(own_r2)}"
        without = f"Without it, RMSE is {written(own_rmse)}{of_r2}"
        notes.append(Note(NoteCode.DOMINANT_ROW, f"{cause} {without}."))
    return notes


def usual_share_of_a_row(n_rows: int) -> float:
    """Of the squared error. It is more than heavy tails often give."""
    return 0.5 if n_rows >= 200 else 0.9 if n_rows >= 20 else np.inf


def _most(share: float) -> str:
    return "over 99.9%" if share > 0.999 else percent(share, digits=3)


CHECKS = (_worse_than_mean, _doubtful_limits, _groups, _intervals, _comparison, _dominant_rows)
