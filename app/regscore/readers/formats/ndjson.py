"""NDJSON: one object a line, whose keys are the columns."""

import json
import re
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from typing import Any

import numpy as np
import orjson
import polars as pl

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.phrases import quoted
from regscore.readers.formats.text import count_lines, text_blocks
from regscore.readers.logs.records import LogColumns, Records
from regscore.readers.logs.rows import log_batches
from regscore.readers.logs.survey import survey
from regscore.readers.logs.values import from_json
from regscore.readers.tables.number_cells import read_cells
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import parse_rules
from regscore.readers.tables.table import Batch, RowNumbers, rows_where

# Everything up to the next NaN or Infinity outside a string. It always matches, so it never scans twice.
# Before Python 3.11.5, a possessive group that fails keeps what it took. An empty last choice never fails.
_UP_TO_PYTHON_TOKEN = re.compile(rb'((?:[^"NI-]++|"(?:[^"\\\n]++|\\.|)*+"?|(?!NaN|-?Infinity).|)*+)(NaN|-?Infinity|\Z)')
_AS_JSON = {b"NaN": b"null", b"Infinity": b'"inf"', b"-Infinity": b'"-inf"', b"": b""}


def batches(job: ReadJob) -> Iterator[Batch]:
    with closing(chunks(job)) as first_chunks:
        found = survey(first_chunks, job)
    if found.are_flat:
        yield from _flat_batches(found, job)
    else:
        with closing(_numbered_blocks(job, 1)) as blocks:
            yield from log_batches((_records(block, lines, from_json) for block, lines in blocks), found, job)


def chunks(job: ReadJob) -> Generator[Records]:
    """For a first look: quickly read, with no check of repeated keys."""
    with closing(_numbered_blocks(job, 2)) as blocks:
        for block, lines in blocks:
            # orjson makes a float of an integer past 64 bits, which only a rule could notice here.
            yield _records(block, lines, from_json if parse_rules(job.layout) else orjson.loads)


def _flat_batches(found: LogColumns, job: ReadJob) -> Iterator[Batch]:
    """Where each column is a key, polars reads the lines, several times faster."""
    selection, keys = found.selection, {at: str(column.steps[0]) for at, column in found.columns.items()}
    as_text = pl.Schema({keys[at]: pl.String for at in selection.positions})
    floats = selection.numbers.keys() - selection.texts.keys()
    chosen = [keys[at] for at in (*selection.numbers, *selection.texts)]
    as_typed = pl.Schema({keys[at]: pl.Float64 if at in floats else pl.String for at in selection.positions})
    start = 0
    with closing(_numbered_blocks(job, selection.values_per_row)) as blocks:
        for block, lines in blocks:
            frame = _read(block, as_typed, as_text)
            if frame is None:
                # polars does not say which line is at fault, and fails on an integer past 128 bits.
                batch = next(log_batches([_records(block, lines, from_json)], found, job))
            else:
                _refuse_repeated_keys(block, lines, chosen)
                rows: RowNumbers = lines
                if frame.height != len(lines):
                    rows = rows_where(lines, (pl.read_lines(block).to_series().str.strip_chars() != "").to_numpy())
                batch = read_cells({at: frame[keys[at]] for at in selection.positions}, rows, start, selection, job)
            yield batch
            start += len(batch.rows)


def _numbered_blocks(job: ReadJob, values_per_row: int) -> Generator[tuple[bytes, range]]:
    lines = range(1, 1)
    with closing(text_blocks(job)) as blocks:
        for block in blocks:
            lines = range(lines.stop, lines.stop + count_lines(block))
            job.limits.enforce_values((lines.stop - 1) * values_per_row)
            if block.isspace():
                continue
            if b"NaN" in block or b"Infinity" in block:
                block = _UP_TO_PYTHON_TOKEN.sub(lambda match: match[1] + _AS_JSON[match[2]], block)
            yield block, lines


def _read(block: bytes, as_typed: pl.Schema, as_text: pl.Schema) -> pl.DataFrame | None:
    # Any other start could be taken by polars for that of a compressed file.
    if block.lstrip().startswith(b"{"):
        for schema in (as_typed, as_text):
            with suppress(pl.exceptions.PolarsError):
                return pl.read_ndjson(block, schema=schema)
    return None


def _refuse_repeated_keys(block: bytes, lines: range, chosen: Sequence[str]) -> None:
    """polars takes the first of two values without a word. Only a line that may hold a key twice is parsed here."""
    texts = pl.read_lines(block).to_series()
    plain = [key for key in chosen if json.dumps(key) == f'"{key}"' and "/" not in key]
    # An escape can spell any key, but JSON libraries write letters, digits and most signs as they are.
    doubtful = texts.str.contains(r"\\u00[2-7]" if len(plain) == len(chosen) else r"\\")
    for key in chosen:
        doubtful |= texts.str.count_matches(f'"{key}"', literal=True) > 1
    for at in doubtful.arg_true():
        found = [key for key, _ in json.loads(texts[at], object_pairs_hook=list)]
        if twice := [quoted(key) for key in chosen if found.count(key) > 1]:
            raise InputError(ErrorCode.INVALID_JSON, f"Line {lines[at]} has the key {twice[0]} twice. Give it once.")


def _records(block: bytes, lines: range, parse: Callable[[bytes], Any]) -> Records:
    texts = block.split(b"\n")[:-1]
    with suppress(ValueError):  # An empty or faulty line is found below.
        records = list(map(parse, texts))
        if set(map(type, records)) == {dict}:
            return Records(records, np.arange(lines.start, lines.stop))
    records, numbers = [], []
    for number, line in zip(lines, texts, strict=True):
        if line and not line.isspace():
            try:
                record = parse(line)
            except ValueError:
                record = None
            if type(record) is not dict:
                detail = f"Line {number} is not a JSON object. NDJSON has one whole object on each line."
                raise InputError(ErrorCode.INVALID_JSON, detail)
            records.append(record)
            numbers.append(number)
    return Records(records, np.array(numbers, np.int64))
