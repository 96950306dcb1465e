"""The stages after reading, in their order: join, parse times, screen, sum, check, score.

A stage that has nothing to do is skipped, and its libraries are not even imported.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from regscore.core.data.columns import Columns
from regscore.core.data.paths import Arrays, FieldPath
from regscore.core.data.times import Times
from regscore.core.doubts import settle_doubts
from regscore.core.errors import CellError, InputError
from regscore.core.messages import Note
from regscore.pipeline.inputs import SentRows, StreamedRows
from regscore.pipeline.screening import screened_columns
from regscore.schemas.kinds import DataKind
from regscore.schemas.limits import Limits
from regscore.schemas.options import Options
from regscore.schemas.parsing import ParsedMerge, ParsedRequest
from regscore.schemas.requests import MODEL_FIELDS
from regscore.schemas.roles import kind_of
from regscore.service.checking import check_rows
from regscore.service.columns import with_unknown_truth
from regscore.service.doubtful_limits import doubts_on_limits
from regscore.service.evaluate import evaluate
from regscore.service.result import Origin, Result
from regscore.service.rows import CheckedRows
from regscore.service.slicings import make_slicings
from regscore.service.summaries.checked import CheckedSummary
from regscore.service.summaries.making import summarize_rows
from regscore.service.summaries.merging import merge_summaries
from regscore.service.summaries.summary import Summary
from regscore.service.sums.summing import sum_columns

if TYPE_CHECKING:
    from regscore.readers.join.joined_rows import JoinedRows


def score(sent: SentRows | StreamedRows, limits: Limits, *, for_report: bool) -> Result:
    """Takes rows through all the stages. Streamed rows are a summary, which is only scored."""
    if isinstance(sent, StreamedRows):
        origin = Origin(notes=sent.notes, columns=sent.column_names)
        return _evaluate(CheckedSummary(sent.summary, sent.options, limits), origin, limits)

    options = sent.request.options
    # Against a reference, predictions are monitored even before any has found its truth.
    # So they are under `sequential`, which the join sees for itself.
    joined = _join(sent, limits, may_match_nothing=bool(options.reference))
    try:
        columns, notes = _parse_and_screen(sent, joined)
        rows = _sum_and_check(sent, columns, limits, for_report=for_report)
        if options.reference and joined is not None:
            rows.with_unlabelled = _columns_of_all_predictions(sent, joined, limits)
        return _evaluate(rows, _origin(sent, joined, notes), limits)
    except CellError as error:
        raise _locate(error, sent, joined) from None


def summarize(sent: SentRows | StreamedRows, limits: Limits) -> Summary:
    """Takes rows through the stages up to the screening, and reduces them to a summary."""
    if isinstance(sent, StreamedRows):
        return _with_notes(sent.summary, sent.notes, sent.options)

    options = sent.request.options
    joined = _join(sent, limits, may_match_nothing=True)
    try:
        columns, notes = _parse_and_screen(sent, joined)
        summary = summarize_rows(options, columns, limits)
    except CellError as error:
        raise _locate(error, sent, joined) from None
    origin = _origin(sent, joined, notes)
    return _with_notes(replace(summary, join=origin.join), origin.notes, options)


def score_merge(request: ParsedMerge, limits: Limits) -> Result:
    """Pools the summaries, and scores them as one."""
    summary, options, notes = merge_summaries(request.summaries, request.options, limits)
    origin = Origin(notes=notes, join=summary.join, merged=summary)
    return _evaluate(CheckedSummary(summary, options, limits), origin, limits)


def _evaluate(data: CheckedRows | CheckedSummary, origin: Origin, limits: Limits) -> Result:
    """Scores the data, unless its notes hold a doubt that the caller has not allowed."""
    origin.notes = [*doubts_on_limits(data.options), *origin.notes]
    settle_doubts([*origin.notes, *data.notes], data.options.allow)
    return evaluate(data, origin, limits)


def _with_notes(summary: Summary, notes_on_input: Sequence[Note], options: Options) -> Summary:
    """The summary with all its notes. Refuses if one is a doubt that is not allowed."""
    notes = [*doubts_on_limits(options), *notes_on_input, *summary.notes]
    settle_doubts(notes, options.allow)
    return replace(summary, notes=notes)


def _join(sent: SentRows, limits: Limits, *, may_match_nothing: bool) -> "JoinedRows | None":
    """Matches the predictions with their truth by id, and counts a repeated id once.

    It first refuses any doubt about how the tables were read, even with nothing to join.
    Returns None if there is neither a second table of truth nor an id to go by.
    """
    request = sent.request
    # Doubts about the reading come first. A later stage would refuse a misread table too, but
    # for the wrong cause.
    settle_doubts(sent.notes, request.options.allow)
    if request.truth is None and not request.has_ids:
        return None
    from regscore.readers.join.copied_columns import refuse_copied_column
    from regscore.readers.join.matching import join

    try:
        joined = join(
            request.arrays,
            request.truth,
            request.options,
            limits,
            may_match_nothing=may_match_nothing,
        )
    except CellError as error:
        raise sent.locate(error) from None
    if sent.shared_column:
        refuse_copied_column(joined.arrays(), sent.shared_column)
    return joined


def _parse_and_screen(sent: SentRows, joined: "JoinedRows | None") -> tuple[Columns, list[Note]]:
    """The columns with their times parsed, and the notes and doubts about their values."""
    arrays = sent.request.arrays if joined is None else joined.arrays()
    if ("y_true",) not in arrays:  # It may be absent beside a reference.
        arrays = with_unknown_truth(arrays)
    times = _parse_times(arrays, sent.request)
    locate = partial(_locate, sent=sent, joined=joined)
    return screened_columns(sent, arrays, times, locate)


def _columns_of_all_predictions(
    sent: SentRows, joined: "JoinedRows", limits: Limits
) -> Columns | None:
    """The columns of all predictions, those that found no truth too, to set against a reference.

    Returns None if every prediction found its truth, or if the predicted values came in the
    truth's table, so that the unmatched rows have none.
    """
    all_rows = joined.of_all_predictions()
    has_predictions = any(path[0] in MODEL_FIELDS for path in all_rows.picks)
    if not has_predictions or not joined.counts["predictions_without_truth"]:
        return None
    try:
        columns, _ = _parse_and_screen(sent, all_rows)
    except CellError as error:
        raise _locate(error, sent, all_rows) from None
    for slicing in sent.request.options.by or ():
        # A slicing by a column of the truth's table cannot be made for these rows.
        with suppress(InputError):
            labels, _ = make_slicings([slicing], columns, baseline=0, kept=None, limits=limits)
            columns.groups = {**columns.groups, **labels}
    return columns


def _sum_and_check(
    sent: SentRows, columns: Columns, limits: Limits, *, for_report: bool
) -> CheckedRows:
    """Checks the rows. With `sum_by` it adds them up first, and checks the sums."""
    options = sent.request.options
    check = partial(
        check_rows, options, limits=limits, for_report=for_report, may_be_empty=options.may_be_empty
    )
    if not options.sum_by or not columns.n_rows:
        return check(columns)
    summed, summation, notes = sum_columns(
        columns, options, sent.column_names, sent.request.history, limits
    )
    try:
        rows = check(summed)
    except CellError as error:
        raise summation.in_rows(error) from None
    return replace(rows, summation=summation, notes=[*notes, *rows.notes])


def _parse_times(arrays: Arrays, request: ParsedRequest) -> dict[FieldPath, Times]:
    paths = [*arrays, *(request.history or ())]
    has_times = any(kind_of(path) is DataKind.TIMES for path in paths)
    if not has_times and not any(cut.period for cut in request.options.cuts):
        return {}
    from regscore.readers.times.of_request import parse_times

    times, date_clues = parse_times(arrays, request.history, request.options)
    date_clues.check_settled()  # It refuses dates such as 02/03/2026 that can be read two ways.
    return times


def _origin(sent: SentRows, joined: "JoinedRows | None", notes_on_values: Sequence[Note]) -> Origin:
    """What a result says of where its rows came from, with the notes of all the stages so far."""
    origin = Origin(
        notes=[*sent.notes, *notes_on_values],
        columns=sent.column_names,
        row_number=sent.row_number,
        counts_from_zero=sent.places is None,
    )
    if joined is None:
        return origin
    return replace(
        origin,
        notes=[*sent.notes, *joined.notes, *notes_on_values],
        join=joined.counts,
        row_number=lambda index: sent.row_number(int(joined.rows[index])),
    )


def _locate(error: CellError, sent: SentRows, joined: "JoinedRows | None") -> InputError:
    """Gives a fault in one value the place where it was sent, since a join moves the rows."""
    if joined is not None:
        error = joined.as_sent(error)
    return sent.locate(error)
