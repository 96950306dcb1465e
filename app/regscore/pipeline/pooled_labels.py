"""Gives the groups in the summaries of several files the labels that their rows would have."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from regscore.core.data.slicing import Cut, parse_slicing
from regscore.core.data.slicing_keys import crossed_key, parts_of
from regscore.readers.labels.whole_numbers import plain_spellings
from regscore.service.summaries.summary import Summary, SummarySlice


def with_labels_spelled_alike(summaries: Sequence[Summary]) -> list[Summary]:
    """The summaries, with a group such as 7.0 called 7 if another file calls it so."""
    first = summaries[0]
    slices = [dict(summary.slices) for summary in summaries]
    for by in first.slices:
        is_slicing = by in (first.options.by or ())
        cuts = parse_slicing(by) if is_slicing else [Cut(by)]
        for at in range(len(cuts)):
            spellings = plain_spellings(_labels_of_cut(own[by], cuts, at) for own in slices)
            if not spellings:
                continue
            for own in slices:
                own[by] = own[by]._replace(
                    keys=_respelled(own[by].keys, cuts, at, spellings),
                    dropped_keys=_respelled(own[by].dropped_keys, cuts, at, spellings),
                )
    return [replace(summary, slices=own) for summary, own in zip(summaries, slices, strict=True)]


def _labels_of_cut(summary_slice: SummarySlice, cuts: Sequence[Cut], at: int) -> list[str]:
    keys = [*summary_slice.keys, *summary_slice.dropped_keys]
    return [parts_of(key, cuts)[at] for key in keys]


def _respelled(
    keys: Iterable[str], cuts: Sequence[Cut], at: int, spellings: Mapping[str, str]
) -> list[str]:
    """The keys, with other spellings for the labels of the cut at that position."""
    respelled = []
    for key in keys:
        parts = parts_of(key, cuts)
        parts[at] = spellings.get(parts[at], parts[at])
        respelled.append(crossed_key(parts) if len(cuts) > 1 else parts[0])
    return respelled
