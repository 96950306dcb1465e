"""The scores in a reply. Each function gives an entry for each group of a slice."""

import numpy as np

from regscore.core.cancellation import check_cancelled
from regscore.core.inference.withholding import Withheld
from regscore.render.reply.context import ReplyContext, ReplyEntry
from regscore.render.reply.differences import comparison_entries
from regscore.service.models import Models
from regscore.service.slices import OVERALL, ScoredSlice


def scores_by_group(context: ReplyContext, scored: ScoredSlice) -> list[ReplyEntry]:
    """One model's scores, or every model's with their differences."""
    models = context.result.models
    if models is None:
        return _with_outputs(context, scored, model=0)
    has_margin = context.result.options.margin is not None
    of_models = _of_each_model(context, scored, models)
    comparisons = comparison_entries(scored, models, has_margin=has_margin)
    return [
        {"models": scores, "comparisons": differences}
        for scores, differences in zip(of_models, comparisons, strict=True)
    ]


def _of_each_model(
    context: ReplyContext, scored: ScoredSlice, models: Models
) -> list[list[ReplyEntry]]:
    """For each group, an entry for each model."""
    groups: list[list[ReplyEntry]] = [[] for _ in scored.keys]
    for model, name in enumerate(models.names):
        for group, scores in enumerate(_with_outputs(context, scored, model)):
            entry: ReplyEntry = {"name": name}
            if scored.own_sizes is not None:
                entry["n"] = int(scored.own_sizes[model, group])
            entry |= scores
            groups[group].append(entry)
    return groups


def _with_outputs(context: ReplyContext, scored: ScoredSlice, model: int) -> list[ReplyEntry]:
    """As `model_scores`, with `outputs` added where there are several."""
    groups = model_scores(context, scored, model)
    if scored.plan.n_output_scores == 1:
        return groups
    for place, name in enumerate(scored.plan.output_names, start=OVERALL + 1):
        of_output = model_scores(context, scored, model, place)
        for entry, scores in zip(groups, of_output, strict=True):
            entry.setdefault("outputs", []).append({"name": name, **scores})
    return groups


def model_scores(
    context: ReplyContext, scored: ScoredSlice, model: int, place: int = OVERALL
) -> list[ReplyEntry]:
    """For each group, `metrics`, `undefined` and `intervals`. `place` is on the axis of outputs."""
    check_cancelled()
    labels = list(context.labels)
    positions = list(context.labels.values())
    values = scored.scores[model, :, place].take(positions, axis=0).T  # (groups, metrics)
    groups: list[ReplyEntry] = [
        {"metrics": dict(zip(labels, row, strict=False))} for row in values.tolist()
    ]

    may_be_undefined = scored.causes or not scored.sizes_of(model).all()
    if may_be_undefined:
        for group, metric in np.argwhere(np.isnan(values)).tolist():
            cause = scored.why_undefined(model, positions[metric], place, group)
            groups[group]["metrics"][labels[metric]] = None
            groups[group].setdefault("undefined", {})[labels[metric]] = context.reason(cause)

    if scored.uncertainty is not None:
        intervals = scored.uncertainty.of_scores
        lows = intervals.low[model, positions, place].T.tolist()
        highs = intervals.high[model, positions, place].T.tolist()
        has_interval = intervals.withheld[model, positions, place].T == Withheld.NO
        for group, metric in np.argwhere(has_interval).tolist():
            interval = {"low": lows[group][metric], "high": highs[group][metric]}
            groups[group].setdefault("intervals", {})[labels[metric]] = interval
    return groups
