"""Finds the chosen columns among records. Any record may be the first to have one, so it reads on until all show."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import option
from regscore.core.phrases import listed, quoted, suggestion
from regscore.readers.logs.cells import items_in, placing_faults
from regscore.readers.logs.columns import LogColumn, LogColumns
from regscore.readers.logs.paths import ITEM, Move, Steps, format_path, parse_steps
from regscore.readers.logs.records import Records, StepBudget, pausing_collector
from regscore.readers.logs.rows import records_kept
from regscore.readers.logs.values import ABSENT, BadValueError, open_json
from regscore.readers.tables.columns import named_columns, select_columns
from regscore.readers.tables.names import (
    PADDING,
    MissingColumnError,
    enforce_width,
    folded,
    parameter_of,
)
from regscore.readers.tables.number_spellings import looks_numeric
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import Selection, parse_rules
from regscore.schemas.declaration import Kind
from regscore.schemas.fields import DATA_FIELDS

_FIRST_RECORDS = 100
_RECORDS_LISTED = 200
_MOST_PATHS_LISTED = 200
_DEEPEST_LISTED = 8


@pausing_collector()
def survey(chunks: Iterable[Records], job: ReadJob) -> LogColumns:
    """A file of errors alone shows nothing, and is read as the files beside it are."""
    found = _Survey(job)
    outcome: LogColumns | InputError = InputError(ErrorCode.EMPTY_TABLE, "The table is empty.")
    for records in filter(len, chunks):
        try:
            outcome = found.add(records)
        except MissingColumnError as error:
            outcome = error
        if isinstance(outcome, LogColumns) and outcome.is_settled:
            return outcome
    if job.log_columns is not None and found.keys:
        return job.log_columns
    if isinstance(outcome, InputError):
        raise found.with_paths_listed(outcome)
    return outcome


class _Survey:
    def __init__(self, job: ReadJob) -> None:
        self._job, self._rules = job, parse_rules(job.layout)
        self.keys: dict[str, Any] = {}
        self._budget = StepBudget(job.limits)
        self._by_folded: dict[str, str] = {}
        self._paths: dict[str, Steps] = {}  # those that were asked for, and found
        self._settled: dict[str, LogColumn] = {}
        self._samples: list[dict[str, Any]] = []

    def add(self, records: Records) -> LogColumns:
        """The columns as the records so far show them."""
        records.budget = self._budget
        self.keys |= dict.fromkeys(records.keys)
        enforce_width(len(self.keys))
        self._samples = self._samples or records.records[:: len(records) // _RECORDS_LISTED + 1]
        self._by_folded = {folded(key): key for key in self.keys}
        # A rule whose column has not shown yet meets missing cells.
        ruled = [(self._steps(rule.column) or (rule.column,), rule) for rule in self._rules if rule.column != ITEM]
        kept = records_kept(records, [each for each in ruled if Move.each not in each[0]], self._job)
        for field, name in named_columns(self._job):
            steps = self._steps(name)
            if folded(name) not in self._by_folded and name not in self._paths and steps is not None:
                if steps and not _has_path(kept, steps) and not _has_path(records, steps):
                    continue
                self._paths[name] = steps
            if DATA_FIELDS.get(field) in (Kind.numbers, Kind.samples) and steps:
                self._settle(name, steps, field, kept, may_widen=True)
        header = {key: LogColumn((key,)) for key in self.keys} | {n: LogColumn(s) for n, s in self._paths.items()}
        selection = self._select(header)
        names = list(header)
        for at, field in selection.numbers.items():
            if header[names[at]].steps and header[names[at]].outputs == 1:
                header[names[at]] = self._settle(names[at], header[names[at]].steps, field, kept, may_widen=False)
        columns = {at: header[names[at]] for at in selection.positions}
        unsettled = [at for at in selection.numbers if columns[at].steps and columns[at].outputs == 1]
        return LogColumns(selection, columns, is_settled=all(names[at] in self._settled for at in unsettled))

    def _select(self, header: dict[str, LogColumn]) -> Selection:
        """A column with rows of several numbers joins the header as one column for each output."""
        wide = {name: column for name, column in self._settled.items() if column.outputs > 1}
        outputs = {name: [f"{name} (output {at})" for at in range(each.outputs)] for name, each in wide.items()}
        for name, names in outputs.items():
            header |= {each: replace(wide[name], output=at) for at, each in enumerate(names)}
        choice = dict(self._job.choice)
        for field, entries in choice.items():
            if DATA_FIELDS.get(field) in (Kind.numbers, Kind.samples):
                choice[field] = [each for name in entries for each in outputs.get(name, [name])]
        try:
            return select_columns(list(header), replace(self._job, choice=choice))
        except InputError as error:
            if error.code != "shape_mismatch" or not wide:
                raise
            error.message += f" Each row of {listed([*wide])} has several outputs; end a path in [*][0] for the first."
            raise

    def _steps(self, name: str) -> Steps | None:
        """The longest start of a name that is a key is its column, so a key may have dots in it."""
        name = name.strip(PADDING)
        ends = [mark.start() for mark in islice(re.finditer(r"[.\[]", name), 64)]
        for end in reversed([*ends, len(name)]):
            key = name[:end] if name[:end] in self.keys else self._by_folded.get(folded(name[:end]))
            if key is not None and (steps := parse_steps(name[end:])) is not None:
                return (key, *steps)
        return () if name == ITEM else None

    def _settle(self, name: str, steps: Steps, field: str, kept: Records, *, may_widen: bool) -> LogColumn:
        """Learns from the first number or reply whether the column holds replies, and of how many outputs."""
        if name in self._settled:
            return self._settled[name] if may_widen else replace(self._settled[name], outputs=1)
        if len(kept) > _FIRST_RECORDS:  # which nearly always tell
            first = kept.select(np.arange(len(kept)) < _FIRST_RECORDS)
            column = self._settle(name, steps, field, first, may_widen=may_widen)
            if name in self._settled:
                return column
        with placing_faults(name, field, kept, self._job):
            reached, holds_replies = items_in(kept, LogColumn(steps), self._job.layout.tensor)
        for value, record in zip(reached.values, reached.owners, strict=True):
            if type(value) in (int, float, list) or (type(value) is str and looks_numeric(value)):
                is_row = type(value) is list and (reached.is_batch[record] or field == "samples")
                outputs = len(value) if may_widen and is_row else 1
                way_out = "A row of a reply has that many. Check the shape of its tensor."
                self._job.limits.enforce("max_outputs", outputs, "outputs", way_out, field)
                enforce_width(outputs)
                self._settled[name] = LogColumn(steps, holds_replies, outputs)
                return self._settled[name]
        return LogColumn(steps, holds_replies)

    def with_paths_listed(self, error: InputError) -> InputError:
        paths: dict[str, None] = {}
        for record in self._samples:
            inner = chain.from_iterable(_paths_in(value, (key,)) for key, value in record.items())
            paths |= dict.fromkeys(islice(inner, _MOST_PATHS_LISTED))
        nested = [path for path in paths if path not in self.keys][:_MOST_PATHS_LISTED]
        if not isinstance(error, MissingColumnError) or not nested:
            return error
        known, asked = list(dict.fromkeys([*self.keys, *nested])), error.column or ""
        if error.column is None:
            detail = f"{error.message} Paths lead to {listed(nested)}."
        else:
            nearest = sorted(known, key=lambda path: not path.startswith(asked.rpartition(".")[0]))
            cause = f"No record has {quoted(asked)} for {option(parameter_of(error.field))}.{suggestion(asked, known)}"
            detail = f"{cause} The columns and paths are {listed(nearest)}."
        return MissingColumnError(detail, error.field, error.column, known)


def _has_path(records: Records, steps: Steps) -> bool:
    try:
        return any(value is not ABSENT for value in records.at(steps).values)
    except BadValueError:
        return True  # It is refused with its line when it is read.


def _paths_in(value: Any, steps: Steps) -> Iterator[str]:
    with suppress(BadValueError):
        value = open_json(value)
    if type(value) is dict and value and len(steps) < _DEEPEST_LISTED:
        for key, inner in value.items():
            yield from _paths_in(inner, (*steps, key))
    elif type(value) is list and value and len(steps) < _DEEPEST_LISTED:
        yield from _paths_in(value[0], (*steps, Move.each))
    else:
        yield format_path(steps)[:200]
