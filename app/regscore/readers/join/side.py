"""One side of a join: the predictions, or their truth."""

from dataclasses import dataclass

import polars as pl

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats, Integers
from regscore.core.data.checking import check_lengths
from regscore.core.data.labels import Labels
from regscore.core.data.paths import Arrays, FieldPath, field_name
from regscore.core.data.uneven_samples import UnevenSamples
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.readers.join.ids import id_table
from regscore.schemas.arrays.cells import Cells
from regscore.schemas.options import Options


@dataclass(frozen=True, kw_only=True, eq=False)
class Side:
    is_truth: bool
    ids: pl.DataFrame
    id_fields: list[str]  # the name of each part of the id
    arrays: Arrays  # all but the ids and the column of `duplicates`
    revisions: "Cells | Labels | None"  # what `duplicates=latest:COLUMN` goes by

    @classmethod
    def of(cls, arrays: Arrays, options: Options, *, is_truth: bool) -> "Side":
        names = {path: _name(path, is_truth) for path in arrays}
        ids = {names[path]: cells for path, cells in arrays.items() if path[0] == "id"}
        if not ids:
            raise _no_ids(is_truth)
        check_lengths({names[path]: len(arrays[path]) for path in arrays}, like=next(iter(ids)))
        return cls(
            is_truth=is_truth,
            ids=id_table(ids),
            id_fields=list(ids),
            arrays={path: arrays[path] for path in arrays if path[0] not in ("id", "duplicates")},
            revisions=_revisions(arrays, options.latest_column),
        )

    def __len__(self) -> int:
        return self.ids.height

    def comparable(self, path: FieldPath) -> Floats | Integers:
        """Numbers that are equal in rows that agree, and NaN where a value is missing."""
        array: Floats | Labels | UnevenSamples = self.arrays[path]
        if isinstance(array, UnevenSamples):
            return array.row_codes()
        return array.codes if isinstance(array, Labels) else array

    def name(self, path: FieldPath) -> str:
        """The name of an array in a refusal, such as truth.y_true."""
        return _name(path, self.is_truth)


def _name(path: FieldPath, is_truth: bool) -> str:
    return f"truth.{field_name(path)}" if is_truth else field_name(path)


def _no_ids(is_truth: bool) -> InputError:
    name = "truth.id" if is_truth else option("id")
    message = Message("{} is required: it says which rows belong together.", name)
    return InputError(ErrorCode.MISSING_FIELD, message, _name(("id",), is_truth))


def _revisions(arrays: Arrays, column: str | None) -> "Cells | Labels | None":
    """The column of `duplicates=latest:COLUMN`, if this side has it.

    That column may also be a field, such as `cutoff`, or a list of groups.
    """
    if column is None:
        return None
    paths = (("duplicates",), (column,), ("groups", column))
    return next((arrays[path] for path in paths if path in arrays), None)
