"""Times as people write them. Text with one reading is read; text with two is refused."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import polars as pl

from regscore.core.data.columns import FieldPath, field_name, flattened, nested
from regscore.core.data.labels import Labels
from regscore.core.data.slicing import parse_slicing
from regscore.core.data.times import Times
from regscore.core.errors import CellError, InputError
from regscore.core.messages import option, quoted
from regscore.readers.date_orders import ORDERS, OrderClues
from regscore.readers.date_spellings import pattern_of, readings_of, seconds_of
from regscore.readers.tables.names import PADDING
from regscore.readers.tables.number_spellings import MISSING_WORDS
from regscore.schemas.cells import Cells
from regscore.schemas.declaration import Kind
from regscore.schemas.fields import DATA_FIELDS, Request

# Numbers that may be months, by their time_format. With a zero before it, as in 2025.01, a month sorts as its number.
_MONTHS_WITH_A_POINT = {
    "%m.%Y": r"^(?<month>0?[1-9]|1[0-2])\.(?<year>(?:19|20)\d\d)$",
    "%Y.%m": r"^(?<year>(?:19|20)\d\d)\.(?<month>[1-9]|1[0-2])$",
}


def with_times(request: Request) -> Request:
    """The request, with its times read."""
    request, clues = with_times_of_batch(request, None)
    clues.check_settled()
    return request


def with_times_of_batch(request: Request, order: str | None) -> tuple[Request, OrderClues]:
    """With no `order`, dates are read in the first that fits them. The other batches must bear it out."""
    columns = dict(flattened(request.data))
    for cut in (cut for written in request.by or () for cut in parse_slicing(written) if cut.period):
        labels = columns.get(("features", cut.name), columns.get(("groups", cut.name), columns.get((cut.name,))))
        if isinstance(labels, Labels):
            columns.setdefault(("by_times", cut.name), pl.Series(labels.keys, dtype=pl.String).gather(labels.codes))
    paths = {field_name(path): path for path in columns if _kind_of(path) is Kind.times or path[0] == "by_times"}
    times, clues = _read({field: columns[path] for field, path in paths.items()}, request.time_format, order)
    return request.changed(**nested(columns | {paths[field]: each for field, each in times.items()})), clues


def _kind_of(path: FieldPath) -> Kind:
    return DATA_FIELDS[path[1] if DATA_FIELDS[path[0]] is Kind.table else path[0]]


def read_times(columns: Mapping[str, Cells], time_format: str | None) -> dict[str, Times]:
    """The columns by field. They are read together, so that 02/03 is the same day in each."""
    times, clues = _read(columns, time_format, None)
    clues.check_settled()
    return times


def _read(
    columns: Mapping[str, Cells], time_format: str | None, order: str | None
) -> tuple[dict[str, Times], OrderClues]:
    series = {field: _as_series(cells) for field, cells in columns.items()}
    times = {field: found for field, each in series.items() if (found := _plain_times(each, time_format)) is not None}
    if numbers := {field: series[field] for field, each in times.items() if not each.dated}:
        _refuse_months_as_numbers(numbers)
    clues = OrderClues()
    if texts := {field: each.cast(pl.String) for field, each in series.items() if field not in times}:
        of_texts, clues = _from_text(texts, time_format, order)
        times |= of_texts
    kinds = {each.dated: field for field, each in times.items() if not np.isnan(each.values).all()}
    if len(kinds) > 1:
        detail = f"{kinds[True]} holds dates, and {kinds[False]} plain numbers. Write both in the same way."
        raise InputError("invalid_time", detail, kinds[False])
    return times, clues


def _as_series(cells: Cells) -> pl.Series:
    if isinstance(cells, np.ndarray):
        return pl.Series(cells.astype("datetime64[us]") if cells.dtype.kind == "M" else cells)
    if isinstance(cells, list):
        return pl.Series([None if cell is None else str(cell) for cell in cells], dtype=pl.String)
    column: pl.Series = cells
    return column


def _plain_times(cells: pl.Series, time_format: str | None) -> Times | None:
    """Of a column that is typed as dates, or that holds numbers."""
    if cells.dtype in (pl.Date, pl.Datetime):
        return Times(seconds_of(cells), dated=True)
    if time_format is not None:
        return None
    if not cells.dtype.is_numeric():
        cells = _trimmed(cells.cast(pl.String))
        if cells.head(100).cast(pl.Float64, strict=False).null_count() > cells.head(100).null_count():
            return None
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() > cells.null_count() or numbers.is_infinite().any():
        return None
    return Times(numbers.to_numpy())


def _trimmed(texts: pl.Series) -> pl.Series:
    texts = texts.str.strip_chars(PADDING)
    return texts.set(texts.str.to_lowercase().is_in([*MISSING_WORDS, "nat"]).fill_null(False), None)


def _refuse_months_as_numbers(series: Mapping[str, pl.Series]) -> None:
    """01.2026 is less than 12.2025, and 2025.10 is 2025.1. Where the order is the same, so are the scores."""
    for pattern, shape in _MONTHS_WITH_A_POINT.items():
        if not all(_trimmed(cells.head(100).cast(pl.String)).str.contains(shape).all() for cells in series.values()):
            continue
        texts = {field: cells.cast(pl.String) for field, cells in series.items()}
        written = pl.concat(texts.values()).drop_nulls().unique(maintain_order=True)
        distinct = _trimmed(written)
        parts = distinct.str.extract_groups(shape).struct.unnest().cast(pl.Int32)
        differs = (parts["year"] * 12 + parts["month"]).rank("dense") != distinct.cast(pl.Float64).rank("dense")
        if distinct.str.contains(shape).all() and differs.any():
            way_out = f"Use {option('time_format', pattern)} to read months, or count in whole numbers."
            problem = f"which could be a number or a month. {way_out}"
            raise _at(texts, written.filter(differs)[0], "ambiguous_time", problem)


def _from_text(
    texts: Mapping[str, pl.Series], time_format: str | None, order: str | None
) -> tuple[dict[str, Times], OrderClues]:
    written = pl.concat(texts.values()).drop_nulls().unique(maintain_order=True)
    distinct = _trimmed(written)
    readings = readings_of(distinct, time_format)
    unread = {each: np.isnan(seconds) & distinct.is_not_null().to_numpy() for each, seconds in readings.items()}
    clues = OrderClues()
    for each in sorted(filter(lambda each: unread[each].any(), ORDERS), key=lambda each: unread[each].sum())[::-1]:
        at = int(unread[each].argmax())
        fitting = next((other for other in ORDERS if not unread[other][at]), None)
        cause = f"has the {fitting} first, unlike other times" if fitting else "is not a time"
        way_out = (
            f"Write all times in one way, such as 2026-01-31, or set {option('time_format')} to a pattern such as "
            "%d/%m/%Y."
            if time_format is None
            else f"It does not fit {option('time_format')}, which is {quoted(time_format)}."
        )
        clues.misfits[each] = _at(texts, written[at], "invalid_time", f"which {cause}. {way_out}")
    for first, other in combinations([each for each in ORDERS if each not in clues.misfits], 2):
        if (differs := np.abs(readings[first] - readings[other]) > 0).any():
            text = written[int(differs.argmax())]
            patterns = f"{pattern_of(text, first)} or {pattern_of(text, other)}"
            problem = f"which could be {first} first or {other} first. Set {option('time_format')}, such as {patterns}."
            clues.doubts[first, other] = _at(texts, text, "ambiguous_time", problem)
    seconds = pl.Series(readings[order or clues.order])
    return {
        field: Times(
            cells.replace_strict(written, seconds, default=None, return_dtype=pl.Float64).to_numpy(), dated=True
        )
        for field, cells in texts.items()
    }, clues


def _at(texts: Mapping[str, pl.Series], text: str, code: str, problem: str) -> CellError:
    field, index = next((field, at) for field, cells in texts.items() if (at := cells.index_of(text)) is not None)
    return CellError(code, f"holds {quoted(text)}, {problem}", field, index)
