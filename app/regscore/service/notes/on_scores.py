"""The notes that follow from the scores and the options. Summaries get these too."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from regscore.core.codes import NoteCode
from regscore.core.data.arrays import Integers
from regscore.core.data.labels import lookalikes
from regscore.core.messages import Message, Note
from regscore.core.metrics.skill import r2
from regscore.core.phrases import counted, listed, quoted
from regscore.core.rounding import percent
from regscore.service.decision.on_evidence import seldom_answering
from regscore.service.models import Models, judged_models
from regscore.service.notes.dominant_rows import notes_on_dominant_rows
from regscore.service.notes.on_intervals import notes_on_intervals
from regscore.service.result import Result
from regscore.service.slices import ScoredSlice, groups_in_words


def notes_on_scores(result: Result) -> list[Note]:
    return [
        *_worse_than_mean(result),
        *_on_groups(result),
        *notes_on_intervals(result),
        *_on_models(result),
        *notes_on_dominant_rows(result),
    ]


def _worse_than_mean(result: Result) -> Iterator[Note]:
    plan = result.whole.plan
    for position, measure in enumerate(plan.measures):
        if measure.metric is not r2:
            continue
        scores = result.whole.scores[:, position, :, 0]  # (models, outputs)
        for model, (overall, *of_outputs) in enumerate(scores.tolist()):
            outputs = list(compress(plan.output_names, (value < 0 for value in of_outputs)))
            if outputs or overall < 0:
                yield _negative_r2(result.models, model, outputs)


def _negative_r2(models: Models | None, model: int, outputs: Sequence[str]) -> Note:
    whose = Message(" of {}", quoted(models.names[model])) if models else ""
    where = Message(" for output {}", listed(outputs)) if outputs else ""
    message = Message(
        "R²{} is negative{}: predicting the mean of y_true does better.", whose, where
    )
    return Note(NoteCode.WORSE_THAN_MEAN, message)


def _on_groups(result: Result) -> Iterator[Note]:
    for scored in result.grouped_slices:
        yield from _on_similar_labels(scored)
        yield from _on_groups_too_small_to_gate(scored, result)
        yield from _on_dropped_groups(scored, result)


def _on_similar_labels(scored: ScoredSlice) -> Iterator[Note]:
    if twins := lookalikes(scored.keys):
        message = Message(
            "Labels of {} differ only in letter case, spacing, width or a full stop, and stay "
            "apart: {}.",
            quoted(scored.by),
            listed(twins),
        )
        yield Note(NoteCode.SIMILAR_LABELS, message)


def _on_groups_too_small_to_gate(scored: ScoredSlice, result: Result) -> Iterator[Note]:
    options = result.options
    is_gated = (options.gate_groups and scored.plan.gates) or options.reference
    is_small = _rows_of_smallest_challenger(scored, result) < options.min_group_size
    if is_gated and is_small.any():
        message = Message(
            "The decision skips {}, with fewer than {}.",
            scored.name_groups(is_small),
            counted(options.min_group_size, "row"),
        )
        yield Note(NoteCode.GROUPS_NOT_GATED, message)


def _on_dropped_groups(scored: ScoredSlice, result: Result) -> Iterator[Note]:
    dropped = result.dropped_keys[scored.by]
    if dropped and result.whole.n_rows:
        message = Message(
            "Every row of {} was dropped, so no score or gate covers it.",
            groups_in_words(scored.by, dropped),
        )
        yield Note(NoteCode.GROUPS_DROPPED, message)


def _rows_of_smallest_challenger(scored: ScoredSlice, result: Result) -> Integers:
    """For each group, the fewest rows of any judged model. Variants are gated on their own rows."""
    challengers = judged_models(result.models)
    if not challengers:  # A rollout has seen only its baseline.
        return scored.sizes
    sizes: Integers = np.min([scored.sizes_of(model) for model in challengers], axis=0)
    return sizes


def _on_models(result: Result) -> Iterator[Note]:
    models = result.models
    if models is None:
        return
    for model in seldom_answering(result.whole, models):
        message = Message(
            "{} {}. The rows that it lacks are not scored, and may be its worst. "
            "To accept that, add a gate on answer_rate.",
            quoted(models.names[model]),
            answer_rate_in_words(result, model),
        )
        yield Note(NoteCode.UNEVEN_MISSING, message)
    if sharing := sorted({model for model, _ in models.shared}):
        message = Message(
            "The baseline shares its bounds or quantiles with {}, so those cannot tell them apart. "
            "Give each model its own: in its entry of models, or with {{model}} in the names of "
            "the columns.",
            listed([models.names[model] for model in sharing]),
        )
        yield Note(NoteCode.SHARED_BOUNDS, message)


def answer_rate_in_words(result: Result, model: int) -> str:
    """What follows a model's name, as in "has a prediction for 80% of the rows with a truth"."""
    own = percent(result.whole.answer_rate_of(model)[0], digits=3)
    words = f"has a prediction for {own} of the rows with a truth"
    if result.models is None:
        return words
    of_baseline = percent(result.whole.answer_rate_of(result.models.baseline)[0], digits=3)
    return f"{words}, and the baseline for {of_baseline}"
