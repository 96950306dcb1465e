"""One side of a join, the predictions or the truth, and the record that stands for each of its ids."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.checking import check_lengths
from regscore.core.data.columns import FieldPath, field_name, flattened
from regscore.core.data.labels import Labels
from regscore.core.errors import CellError, InputError
from regscore.core.messages import option, quoted, shortened
from regscore.readers.join.keys import format_id, id_table
from regscore.readers.times import read_times
from regscore.schemas.fields import DATA_FIELDS, MODEL_FIELDS, Request, latest_column

_SCORED = ("y_true", "models", *MODEL_FIELDS)


class Side:
    def __init__(self, fields: Mapping[str, Any], prefix: str, request: Request) -> None:
        """`prefix` stands before its fields in a refusal."""
        self.prefix, self._request = prefix, request
        if fields.get("id") is None:
            detail = f"{f'{prefix}id' if prefix else option('id')} is required: it says which rows belong together."
            raise InputError("missing_field", detail, f"{prefix}id")
        self.columns = dict(flattened(fields))
        first_id = next(self.name(path) for path in self.columns if path[0] == "id")
        check_lengths({self.name(path): len(column) for path, column in self.columns.items()}, like=first_id)
        ids = {self.name(path): self.columns.pop(path) for path in list(self.columns) if path[0] == "id"}
        self.id_fields, self.id_field, self.ids = list(ids), next(iter(ids)), id_table(ids)
        self.revisions = self.columns.pop(("revision",), None)
        if self.revisions is None and (latest := latest_column(request.duplicates)):
            self.revisions = self.columns.get((latest,), self.columns.get(("groups", latest)))

    def __len__(self) -> int:
        return self.ids.height

    def name(self, path: FieldPath) -> str:
        return self.prefix + field_name(path)

    def resolve_duplicates(self, keys: Integers) -> Integers:
        """The row that stands for each key, in the order in which the keys first come. Keys are small numbers."""
        counts = np.bincount(keys)
        if counts.max(initial=0) <= 1:
            return np.arange(len(keys))
        rows = np.flatnonzero(counts[keys] > 1)
        rank, policy = self._rank(rows), self._request.duplicates
        in_order = np.lexsort((rows if policy == "last" else -rows, rank, keys[rows]))
        rows, rank = rows[in_order], rank[in_order]
        closes_key = np.append(keys[rows][1:] != keys[rows][:-1], True)
        last = np.flatnonzero(closes_key)
        sizes = np.diff(last, prepend=-1)
        if policy not in ("first", "last"):
            winner = np.repeat(last, sizes)
            rivals = rank == rank[winner]
            self.refuse_disagreement(rows[rivals], rows[winner][rivals])
        standing = np.where(counts[keys] > 1, -1, np.arange(len(keys)))
        standing[np.minimum.reduceat(rows, last - sizes + 1)] = rows[last]
        return standing[standing >= 0]

    def _rank(self, rows: Integers) -> Floats:
        """Of the records of one id, the highest counts."""
        rank = np.zeros(len(rows))
        if self.revisions is not None:
            cells = self.revisions
            cells = [cells.keys[code] for code in cells.codes.tolist()] if isinstance(cells, Labels) else cells
            (times,) = read_times({f"{self.prefix}revision": cells}, self._request.time_format).values()
            rank = np.nan_to_num(times.values[rows], nan=-np.finfo(float).max)
        # A failed call gives way to its retry. But a correction may take a truth back.
        numbers = [values[rows] for path, values in self.columns.items() if path[0] in _SCORED]
        if numbers and not (self.prefix and self._request.duplicates != "error"):
            predicted = [values[rows] for path, values in self.columns.items() if path[0] in _SCORED[1:]]
            rank[np.logical_and.reduce([_for_every_output(np.isnan(each)) for each in predicted or numbers])] = -np.inf
        return rank

    def refuse_disagreement(self, rows: Integers, others: Integers, skipped: tuple[str, ...] = ()) -> None:
        for path, column in self.columns.items():
            if path[0] in skipped or (DATA_FIELDS[path[0]].holds_labels and path != ("variant",)):
                continue
            values = column.codes if isinstance(column, Labels) else column
            left, right = values[rows], values[others]
            if not (agree := _for_every_output((left == right) | ((left != left) & (right != right)))).all():
                row = int(np.maximum(rows, others)[~agree].min())
                problem = (
                    f"repeats the id {quoted(format_id(self.ids, row))} with another {shortened(field_name(path))}. "
                    f"Set {option('duplicates')} to first, last or latest:COLUMN to say which record counts."
                )
                raise CellError("duplicate_id", problem, self.id_field, row)


def _for_every_output(holds: Mask) -> Mask:
    return holds if holds.ndim == 1 else np.logical_and.reduce(holds, axis=1)
