"""Finds the chosen columns among a log's records, and learns what each holds."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.core.phrases import listed, quoted, suggestion
from regscore.readers.logs.cells import items_in, placing_faults
from regscore.readers.logs.columns import LogColumn, LogColumns
from regscore.readers.logs.names import LogNames
from regscore.readers.logs.paths import ITEM, Move, Steps
from regscore.readers.logs.records import Records, pausing_collector
from regscore.readers.logs.rows import records_kept
from regscore.readers.tables.columns import select_columns
from regscore.readers.tables.entries import named_columns
from regscore.readers.tables.names import MissingColumnError, enforce_width
from regscore.readers.tables.number_spellings import looks_numeric
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.rules import parse_rules
from regscore.readers.tables.selection import Selection
from regscore.schemas.kinds import DataKind
from regscore.schemas.requests import DATA_FIELDS

_FIRST_RECORDS = 100  # These are looked at first, and nearly always settle a column.
# The kinds of field that can take a row of numbers: one for each output, or for each draw.
_MAY_HOLD_ROWS = (DataKind.NUMBERS, DataKind.SAMPLES)


@pausing_collector()
def survey(chunks: Iterable[Records], job: ReadJob) -> LogColumns:
    """The chosen columns of a log. It reads on until each has shown a value.

    A file of errors alone shows nothing, and is read as the files beside it are.
    """
    log = _Survey(job)
    outcome: LogColumns | InputError = InputError(ErrorCode.EMPTY_TABLE, "The table is empty.")
    for records in filter(len, chunks):
        try:
            outcome = log.add(records)
        except MissingColumnError as error:
            outcome = error
        if isinstance(outcome, LogColumns) and outcome.is_settled:
            return outcome
    if job.log_columns is not None and log.names.keys:
        return job.log_columns
    if isinstance(outcome, MissingColumnError):
        raise _with_paths_listed(outcome, log.names)
    if isinstance(outcome, InputError):
        raise outcome
    return outcome


class _Survey:
    """A column of numbers is settled once a record has shown how its numbers are held."""

    def __init__(self, job: ReadJob) -> None:
        self.names = LogNames(job)
        self._job = job
        self._settled: dict[str, LogColumn] = {}

    def add(self, records: Records) -> LogColumns:
        """The columns as the records so far show them."""
        self.names.add(records)
        kept = self._kept_by_rules(records)
        for role, name in named_columns(self._job):
            steps = self.names.steps_of(name)
            if DATA_FIELDS.get(role) in _MAY_HOLD_ROWS and name in self.names and steps:
                self._settle(name, steps, role, kept, may_widen=True)

        header = {key: LogColumn((key,)) for key in self.names.keys}
        header |= {name: LogColumn(steps) for name, steps in self.names.paths.items()}
        selection = self._select(header)
        names = list(header)
        is_settled = True
        for position, role in selection.numbers.items():
            name = names[position]
            if header[name].steps and header[name].outputs == 1:
                header[name] = self._settle(name, header[name].steps, role, kept, may_widen=False)
                is_settled &= name in self._settled
        columns = {position: header[names[position]] for position in selection.positions}
        return LogColumns(selection, columns, is_settled=is_settled)

    def _kept_by_rules(self, records: Records) -> Records:
        """The records that satisfy the rules on whole records.

        A column that no record has shown yet is taken to be empty.
        """
        ruled = []
        for rule in parse_rules(self._job.options):
            steps = self.names.steps_of(rule.column) or (rule.column,)
            if rule.column != ITEM and Move.each not in steps:
                ruled.append((steps, rule))
        return records_kept(records, ruled, self._job)

    def _select(self, header: dict[str, LogColumn]) -> Selection:
        """The chosen columns. Adds to `header` a column for each output of a row of numbers."""
        outputs_of: dict[str, list[str]] = {}
        for name, column in self._settled.items():
            if column.outputs > 1:
                outputs_of[name] = [f"{name} (output {at})" for at in range(column.outputs)]
                for output, output_name in enumerate(outputs_of[name]):
                    header[output_name] = replace(column, output=output)
        choice = dict(self._job.choice)
        for role, entries in choice.items():
            if DATA_FIELDS.get(role) in _MAY_HOLD_ROWS:
                choice[role] = [each for name in entries for each in outputs_of.get(name, [name])]
        try:
            return select_columns(list(header), replace(self._job, choice=choice))
        except InputError as error:
            if error.code == ErrorCode.SHAPE_MISMATCH and outputs_of:
                error.message += Message(
                    " Each row of {} has several outputs; end a path in [*][0] for the first.",
                    listed(list(outputs_of)),
                )
            raise

    def _settle(
        self, name: str, steps: Steps, role: str, kept: Records, *, may_widen: bool
    ) -> LogColumn:
        """The column as the records show it. Without `may_widen`, it has one output."""
        if name not in self._settled and len(kept) > _FIRST_RECORDS:
            first = kept.select(np.arange(len(kept)) < _FIRST_RECORDS)
            self._look_at(name, steps, role, first, may_widen)
        if name not in self._settled:
            unsettled = self._look_at(name, steps, role, kept, may_widen)
            return self._settled.get(name, unsettled)
        return self._settled[name] if may_widen else replace(self._settled[name], outputs=1)

    def _look_at(
        self, name: str, steps: Steps, role: str, records: Records, may_widen: bool
    ) -> LogColumn:
        """Settles the column if a record has a number in it.

        Returns the column with one output, for use while it is not settled.
        """
        with placing_faults(name, role, records, self._job):
            reached, holds_replies = items_in(records, LogColumn(steps), self._job.options.tensor)
        for value, record in zip(reached.values, reached.owners, strict=True):
            if not _holds_numbers(value):
                continue
            is_row = type(value) is list and (reached.is_batch[record] or role == "samples")
            n_outputs = len(value) if may_widen and is_row else 1
            way_out = "A row of a reply has that many. Check the shape of its tensor."
            self._job.limits.enforce("max_outputs", n_outputs, "outputs", way_out, role)
            enforce_width(n_outputs)
            self._settled[name] = LogColumn(steps, holds_replies, n_outputs)
            break
        return LogColumn(steps, holds_replies)


def _holds_numbers(value: object) -> bool:
    return type(value) in (int, float, list) or (type(value) is str and looks_numeric(value))


def _with_paths_listed(error: MissingColumnError, names: LogNames) -> MissingColumnError:
    nested_paths = names.some_nested_paths()
    if not nested_paths:
        return error
    known = [*names.keys, *nested_paths]
    if error.column is None:
        message = Message("{} Paths lead to {}.", error.message, listed(nested_paths))
    else:
        parent = error.column.rpartition(".")[0]
        nearest_first = sorted(known, key=lambda path: not path.startswith(parent))
        message = Message(
            "No record has {} for {}.{} The columns and paths are {}.",
            quoted(error.column),
            option(error.field),
            suggestion(error.column, known),
            listed(nearest_first),
        )
    return MissingColumnError(message, error.field, error.column, known)
