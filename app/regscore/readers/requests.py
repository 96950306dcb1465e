"""What is asked of a table, and the request that its columns fill."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl

from regscore.core.codes import ErrorCode, NoteCode
from regscore.core.errors import InputError
from regscore.core.messages import Note, option
from regscore.core.metrics.catalog import asks_for_all, parse_measure
from regscore.readers.tables.columns import EVERY_COLUMN, named_columns, select_columns
from regscore.readers.tables.read_job import ReadJob
from regscore.readers.tables.selection import RULE_OPTIONS, empty_table
from regscore.readers.tables.table import Batch, Table, as_feature
from regscore.readers.tables.table_format import TableFormat
from regscore.schemas.declaration import Route
from regscore.schemas.fields import BASIC_METRICS, LONG_OPTIONS, UNLISTED, Layout, Request
from regscore.schemas.limits import NO_LIMITS, Limits
from regscore.schemas.requests import (
    ColumnChoice,
    parse_parameters,
    parse_request,
    y_pred_without_variant,
)


@dataclass(frozen=True)
class TableRequest:
    route: Route
    options: dict[str, Any]
    layout: Layout
    choice: ColumnChoice
    needs: Sequence[str]
    is_side: bool = False  # of two tables
    date_order: str | None = None  # what dates have first, once an earlier pass over the files has shown it

    @classmethod
    def parse(cls, route: Route, parameters: Mapping[str, Sequence[str]]) -> Self:
        compares_columns = route is Route.compare and "variant" not in parameters
        has_models = compares_columns or (route is Route.summarize and "models" in parameters)
        if has_models and "y_pred" in parameters:
            raise y_pred_without_variant()
        for name in parameters.keys() & LONG_OPTIONS.values():
            if "id" not in parameters:
                detail = f"{option(name)} needs {option('id')}: the columns that tell one forecast from another."
                raise InputError(ErrorCode.MISSING_FIELD, detail, "id")
            if rivals := parameters.keys() & {*LONG_OPTIONS.values(), "quantiles", "samples"} - {name}:
                detail = f"{option(name)} takes the place of {option(min(rivals))}. Leave one out."
                raise InputError(ErrorCode.CONFLICTING_OPTIONS, detail, name)
        return cls(route, *parse_parameters(route, parameters), ("y_true", "models" if has_models else "y_pred"))

    def with_options(self, options: Mapping[str, Any]) -> Self:
        return replace(self, options={**self.options, **options})

    def for_side(self, choice: ColumnChoice, needs: Sequence[str], **rules: Sequence[str] | None) -> Self:
        """What is asked of one of two tables, with the rules that apply to it."""
        layout = self.layout.changed(**{name: rules.get(name) or None for name in RULE_OPTIONS})
        return replace(self, choice=choice, layout=layout, needs=needs, is_side=True)

    def job(self, content: bytes | Path, table_format: TableFormat | None, limits: Limits) -> ReadJob:
        for name in ("truth_id", "truth_where"):
            if getattr(self.layout, name) and not self.is_side:
                detail = f"{option(name)} needs {option('truth')}. Give it, or leave {option(name)} out."
                raise InputError(ErrorCode.MISSING_FIELD, detail, "truth")
        table_format, reads_point = table_format or TableFormat.json, self._reads_point()
        job = ReadJob(content, table_format, self.layout, self.choice, limits, self.needs, reads_point)
        return job.with_own_options() if self.is_side else job

    def _reads_point(self) -> bool:
        """What is no metric is refused later."""
        with suppress(InputError, TypeError):
            names = [str(name) for name in self.options.get("metrics", BASIC_METRICS)]
            return any(not asks_for_all(name) and parse_measure(name).metric.reads == "point" for name in names)
        return True

    def fill(self, fields: Mapping[str, Any], limits: Limits) -> Request:
        """The request, with a table's columns as its data."""
        options = dict(self.options)
        if models := fields.get("models") or fields.get("truth", {}).get("models"):
            # Models are named after their columns, which match whatever the letter case.
            by_folded = {name.casefold(): name for name in models}
            baseline = options.get("baseline") or next(iter(models))
            if baseline not in models:
                baseline = by_folded.get(baseline.strip().casefold(), baseline)
            options["baseline"] = baseline
        listed, unlisted = self._split_unlisted(fields)
        of_truth: dict[str, Any] = {}
        if "truth" in fields:
            listed["truth"], of_truth = self._split_unlisted(fields["truth"])
        request = parse_request(self.route, {**options, **listed}, limits)
        return request.changed(**unlisted, **({"truth": {**request.truth, **of_truth}} if request.truth else {}))

    def _split_unlisted(self, fields: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """The fields that a caller could have sent, and the columns that only options name."""
        unlisted = {name: each for name, each in fields.items() if Request.declared[name].scope is UNLISTED}
        listed = {name: each for name, each in fields.items() if name not in unlisted}
        if "features" in listed:
            decimal = self.layout.decimal
            listed["features"] = {name: as_feature(cells, decimal) for name, cells in fields["features"].items()}
        return listed, unlisted

    def no_rows(self) -> Table:
        """What a table with no rows would give, had it said what its columns are."""
        # Each column that was named, and each usual one, is taken to be there.
        job = self.job(b"", TableFormat.arrow, NO_LIMITS)
        header = dict.fromkeys([*self.needs, *(name for _, name in named_columns(job) if name != EVERY_COLUMN)])
        selection = select_columns(list(header), job)
        labels = dict.fromkeys(selection.labels, pl.Series(dtype=pl.String))
        note = Note(NoteCode.EMPTY_FILE, empty_table(self.layout, "The table has no rows.").message)
        numbers = dict.fromkeys(selection.numbers, np.empty(0))
        return Table([Batch(selection, numbers, labels, range(0), [note])], NO_LIMITS)
