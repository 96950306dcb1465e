"""NDJSON: one object a line, whose keys are the columns."""

import json
import re
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from typing import NamedTuple

import numpy as np
import orjson
import polars as pl

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.phrases import quoted
from regscore.readers.formats.text import count_lines, text_blocks
from regscore.readers.logs.columns import LogColumns
from regscore.readers.logs.records import Records
from regscore.readers.logs.rows import log_batches
from regscore.readers.logs.survey import survey
from regscore.readers.logs.values import JsonObject, JsonValue, from_json
from regscore.readers.tables.batch import Batch, RowNumbers, rows_where
from regscore.readers.tables.number_cells import read_cells
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.rules import parse_rules

# The text up to the next NaN or Infinity outside a string, or else up to the end. It always
# matches, so it never scans twice. Before Python 3.11.5, a possessive group that fails keeps what
# it took. So such groups end in an empty alternative, which never fails.
_UP_TO_PYTHON_TOKEN = re.compile(
    rb"""
    (?P<before>
        (?: [^"NI-]++
        |   " (?: [^"\\\n]++ | \\. | )*+ "?  # a string, in which a token is only text
        |   (?! NaN | -?Infinity ) .
        |
        )*+
    )
    (?P<token> NaN | -?Infinity | \Z )
    """,
    re.VERBOSE,
)
_TOKENS_AS_JSON = {b"NaN": b"null", b"Infinity": b'"inf"', b"-Infinity": b'"-inf"', b"": b""}
_ESCAPED_ASCII = r"\\u00[2-7]"
_ANY_ESCAPE = r"\\"

_Parse = Callable[[bytes], JsonValue]


class _Block(NamedTuple):
    text: bytes
    lines: range  # their numbers in the file


def batches(job: ReadJob) -> Iterator[Batch]:
    with closing(chunks(job)) as first_chunks:
        columns = survey(first_chunks, job)
    if columns.are_flat:
        yield from _flat_batches(columns, job)
        return
    with closing(_blocks(job, values_per_line=1)) as blocks:
        records = (_records_in(block, from_json) for block in blocks)
        yield from log_batches(records, columns, job)


def chunks(job: ReadJob) -> Generator[Records]:
    """The records for a first look: quickly read, with no check of repeated keys."""
    # orjson makes a float of an integer past 64 bits, which only a rule could notice here.
    parse: _Parse = from_json if parse_rules(job.options) else orjson.loads
    with closing(_blocks(job, values_per_line=2)) as blocks:
        for block in blocks:
            yield _records_in(block, parse)


def _blocks(job: ReadJob, values_per_line: int) -> Generator[_Block]:
    """The blocks that are not blank, with Python's NaN and Infinity made into JSON.

    Each line counts as `values_per_line` against the limit on values.
    """
    n_lines = 0
    with closing(text_blocks(job)) as texts:
        for text in texts:
            first_line = n_lines + 1
            n_lines += count_lines(text)
            job.limits.enforce_values(n_lines * values_per_line)
            if text.isspace():
                continue
            if b"NaN" in text or b"Infinity" in text:
                text = _UP_TO_PYTHON_TOKEN.sub(_with_token_as_json, text)
            yield _Block(text, range(first_line, n_lines + 1))


def _with_token_as_json(match: re.Match[bytes]) -> bytes:
    before, token = match.groups()
    return before + _TOKENS_AS_JSON[token]


def _records_in(block: _Block, parse: _Parse) -> Records:
    lines = block.text.split(b"\n")[:-1]
    # Nearly always each line is an object, and then it is quicker to check them all at once.
    with suppress(ValueError):
        records = list(map(parse, lines))
        if set(map(type, records)) == {dict}:
            return Records(records, np.arange(block.lines.start, block.lines.stop))

    records = []
    numbers = []
    for number, line in zip(block.lines, lines, strict=True):
        if line and not line.isspace():
            records.append(_object_on_line(line, number, parse))
            numbers.append(number)
    return Records(records, np.array(numbers, np.int64))


def _object_on_line(line: bytes, number: int, parse: _Parse) -> JsonObject:
    try:
        record = parse(line)
    except ValueError:
        record = None
    if type(record) is not dict:
        detail = f"Line {number} is not a JSON object. NDJSON has one whole object on each line."
        raise InputError(ErrorCode.INVALID_JSON, detail)
    return record


def _flat_batches(columns: LogColumns, job: ReadJob) -> Iterator[Batch]:
    """Where each column is a key, polars reads the lines, several times faster."""
    selection = columns.selection
    keys = {at: str(columns.columns[at].steps[0]) for at in selection.positions}
    chosen_keys = [keys[at] for at in (*selection.numbers, *selection.texts)]
    text_schema = pl.Schema(dict.fromkeys(keys.values(), pl.String))
    typed_schema = pl.Schema(text_schema)
    for at in selection.numbers.keys() - selection.texts.keys():
        typed_schema[keys[at]] = pl.Float64()

    n_rows = 0
    with closing(_blocks(job, selection.values_per_row)) as blocks:
        for block in blocks:
            frame = _read_with_polars(block.text, [typed_schema, text_schema])
            if frame is None:
                # polars does not say which line is at fault, and fails on an integer past 128 bits.
                (batch,) = log_batches([_records_in(block, from_json)], columns, job)
            else:
                _refuse_repeated_keys(block, chosen_keys)
                cells = {at: frame[key] for at, key in keys.items()}
                batch = read_cells(cells, _lines_of_rows(block, frame), n_rows, selection, job)
            yield batch
            n_rows += len(batch.rows)


def _read_with_polars(text: bytes, schemas: Sequence[pl.Schema]) -> pl.DataFrame | None:
    """The lines as a frame, by the first of the schemas that fits. None if none does."""
    # Any other start could be taken by polars for that of a compressed file.
    if not text.lstrip().startswith(b"{"):
        return None
    for schema in schemas:
        with suppress(pl.exceptions.PolarsError):
            return pl.read_ndjson(text, schema=schema)
    return None


def _lines_of_rows(block: _Block, frame: pl.DataFrame) -> RowNumbers:
    """The line number of each row of the frame. A blank line gives no row."""
    if frame.height == len(block.lines):
        return block.lines
    is_filled = pl.read_lines(block.text).to_series().str.strip_chars() != ""
    return rows_where(block.lines, is_filled.to_numpy())


def _refuse_repeated_keys(block: _Block, keys: Sequence[str]) -> None:
    """polars takes the first of a key's two values without a word."""
    lines = pl.read_lines(block.text).to_series()
    for index in _may_repeat_a_key(lines, keys).arg_true():
        pairs = json.loads(lines[index], object_pairs_hook=list)
        keys_of_line = [key for key, _ in pairs]
        for key in keys:
            if keys_of_line.count(key) > 1:
                message = Message(
                    "Line {} has the key {} twice. Give it once.", block.lines[index], quoted(key)
                )
                raise InputError(ErrorCode.INVALID_JSON, message)


def _may_repeat_a_key(lines: pl.Series, keys: Sequence[str]) -> pl.Series:
    """Which lines are worth parsing. An escape can spell a key in another way."""
    needs_no_escape = all(json.dumps(key) == f'"{key}"' and "/" not in key for key in keys)
    is_doubtful = lines.str.contains(_ESCAPED_ASCII if needs_no_escape else _ANY_ESCAPE)
    for key in keys:
        is_doubtful |= lines.str.count_matches(f'"{key}"', literal=True) > 1
    return is_doubtful
