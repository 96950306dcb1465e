"""The differences in a reply: of challengers from the baseline, and since the reference."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from regscore.core.arithmetic import nullable
from regscore.core.cancellation import check_cancelled
from regscore.core.data.arrays import Floats, Mask
from regscore.core.inference.verdicts import Verdicts
from regscore.render.reply.context import ReplyEntry
from regscore.service.models import Models
from regscore.service.reference.changes import Changes
from regscore.service.slices import OVERALL, WHOLE, ScoredSlice


def comparison_entries(
    scored: ScoredSlice, models: Models, *, has_margin: bool
) -> list[list[ReplyEntry]]:
    """For each group, each challenger against the baseline on each metric."""
    verdicts = scored.verdicts
    assert verdicts is not None
    flags = {}
    if has_margin:
        flags = {"within_margin": verdicts.within_margin, "beyond_margin": verdicts.beyond_margin}
    groups: list[list[ReplyEntry]] = [[] for _ in scored.keys]
    for model in models.challengers:
        for label, position in scored.plan.labels.items():
            differences = _judged_differences(verdicts, (model, position, OVERALL), flags)
            if model in scored.compared_scores:
                _add_compared_scores(differences, scored.compared_scores[model][:, position])
            for entries, difference in zip(groups, differences, strict=True):
                entries.append({"model": models.names[model], "metric": label, **difference})
    return groups


def _add_compared_scores(differences: Sequence[ReplyEntry], scores: Floats) -> None:
    """Add `compared` to each group's entry. `scores` is shaped (2, groups), the baseline first."""
    of_baseline, of_model = map(nullable, scores)
    for difference, baseline, model in zip(differences, of_baseline, of_model, strict=True):
        difference["compared"] = {"baseline": baseline, "model": model}


def change_entries(of_slices: Sequence[Changes]) -> list[ReplyEntry]:
    """An entry for each metric in each group that the reference has too."""
    entries: list[ReplyEntry] = []
    for changes in of_slices:
        entries += _changes_of_slice(changes)
    return entries


def _changes_of_slice(changes: Changes) -> Iterator[ReplyEntry]:
    scored = changes.scored
    flags = {"beyond_margin": changes.verdicts.beyond_margin}
    references = {}
    differences = {}
    for label, position in scored.plan.labels.items():
        if position in changes.positions:
            index = (changes.positions.index(position), OVERALL)
            references[label] = nullable(changes.reference[index])
            differences[label] = _judged_differences(changes.verdicts, index, flags)

    for group in np.flatnonzero(changes.has_counterpart).tolist():
        for label in differences:
            entry: ReplyEntry = {}
            if scored.by != WHOLE:
                entry["by"] = scored.by
                entry["key"] = scored.keys[group]
            entry["metric"] = label
            entry["reference"] = references[label][group]
            yield entry | differences[label][group]


def _judged_differences(
    verdicts: Verdicts, index: tuple[int, ...], flags: Mapping[str, Mask]
) -> list[ReplyEntry]:
    """An entry for each group, with its difference, interval and verdict.

    `index` picks on every axis of the verdicts but that of the groups. `flags` are further keys
    for the entries, with arrays that are shaped like the verdicts.
    """
    check_cancelled()
    differences, lows, highs = (nullable(values[index]) for values in verdicts.absolute)
    words = verdicts.verdict[index].tolist()
    entries: list[ReplyEntry] = [
        {"difference": difference, "low": low, "high": high, "verdict": verdict}
        for difference, low, high, verdict in zip(differences, lows, highs, words, strict=True)
    ]
    for key, of_all in flags.items():
        for entry, flag in zip(entries, of_all[index].tolist(), strict=True):
            entry[key] = flag

    shares, lows, highs = (nullable(values[index]) for values in verdicts.relative)
    for entry, share, low, high in zip(entries, shares, lows, highs, strict=True):
        if share is not None:
            entry["relative"] = {"difference": share, "low": low, "high": high}
    return entries
