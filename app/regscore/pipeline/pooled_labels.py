"""Gives the groups in the summaries of several files the labels that their rows would have."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from regscore.core.data.slicing import Cut, parse_slicing
from regscore.core.data.slicing_keys import crossed_key, parts_of
from regscore.readers.labels.whole_numbers import plain_spellings
from regscore.service.summaries.summary import Summary, SummarySlice


def with_labels_spelled_alike(summaries: Sequence[Summary]) -> list[Summary]:
    """The summaries, with a group such as 7.0 called 7 if another file calls it so."""
    first = summaries[0]
    for by in first.slices:
        is_slicing = by in (first.options.by or ())
        cuts = parse_slicing(by) if is_slicing else [Cut(by)]
        for at in range(len(cuts)):
            labels = (_labels_of_cut(summary.slices[by], cuts, at) for summary in summaries)
            if spellings := plain_spellings(labels):
                summaries = [_respelled(summary, by, cuts, at, spellings) for summary in summaries]
    return list(summaries)


def _labels_of_cut(summary_slice: SummarySlice, cuts: Sequence[Cut], at: int) -> list[str]:
    keys = [*summary_slice.keys, *summary_slice.dropped_keys]
    return [parts_of(key, cuts)[at] for key in keys]


def _respelled(
    summary: Summary, by: str, cuts: Sequence[Cut], at: int, spellings: Mapping[str, str]
) -> Summary:
    """The summary with other spellings for the labels of one cut, wherever it has keys of `by`."""

    def new_key(key: str) -> str:
        parts = parts_of(key, cuts)
        parts[at] = spellings.get(parts[at], parts[at])
        return crossed_key(parts) if len(cuts) > 1 else parts[0]

    old_slice = summary.slices[by]
    new_slice = old_slice._replace(
        keys=[new_key(key) for key in old_slice.keys],
        dropped_keys=[new_key(key) for key in old_slice.dropped_keys],
    )
    old_answers = summary.dropped_answers.get(by, {})
    new_answers = {new_key(key): counts for key, counts in old_answers.items()}
    return replace(
        summary,
        slices={**summary.slices, by: new_slice},
        dropped_answers={**summary.dropped_answers, by: new_answers},
    )
