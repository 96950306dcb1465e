"""The result of a join: arrays whose rows pair by position, and where each row was sent."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from regscore.core.codes import refusal_code
from regscore.core.data.arrays import Integers
from regscore.core.data.columns import count_values
from regscore.core.data.labels import Labels
from regscore.core.data.paths import Arrays, FieldPath, field_name
from regscore.core.data.uneven_samples import UnevenSamples
from regscore.core.errors import CellError
from regscore.core.messages import Message, Note, option
from regscore.core.phrases import quoted
from regscore.readers.join.side import Side
from regscore.schemas.replies import JoinCounts
from regscore.schemas.requests import MODEL_FIELDS

NO_ROW = -1


@dataclass(frozen=True)
class Pick:
    """Where an array of the joined rows comes from."""

    side: Side
    path: FieldPath
    rows: Integers  # the side's row for each joined row; NO_ROW where a variant has no record

    @property
    def n_values(self) -> int:
        """How many values `array` will hold, so that a limit can be enforced before it is made."""
        sent = self.side.arrays[self.path]
        if isinstance(sent, UnevenSamples):
            return int(sent.rows.sizes[self.rows[self.rows != NO_ROW]].sum())
        return len(self.rows) * count_values(sent) // max(len(sent), 1)

    def array(self) -> object:
        sent = self.side.arrays[self.path]
        if isinstance(sent, Labels):
            labels = sent.select(self.rows)
            # A variant with no truth yet is still in the comparison.
            return labels if self.path == ("variant",) else labels.compacted()
        if isinstance(sent, UnevenSamples):
            return sent.select(self.rows)
        if isinstance(sent, list):
            return [sent[row] for row in self.rows.tolist()]
        picked = sent[self.rows]
        if self.path[0] in MODEL_FIELDS:
            picked[self.rows == NO_ROW] = np.nan
        return picked


@dataclass(frozen=True, kw_only=True)
class JoinedRows:
    picks: Mapping[FieldPath, Pick]
    rows: Integers  # the index of each joined row among the predictions that were sent
    counts: JoinCounts
    notes: list[Note]
    predictions: Side
    records: Integers  # the indices of all the predictions but repeats, with a truth or without

    def of_all_predictions(self) -> "JoinedRows":
        """All the predictions but repeats, matched or not, with no array of the truth's side."""
        side = self.predictions
        picks = {path: Pick(side, path, self.records) for path in side.arrays}
        return replace(self, picks=picks, rows=self.records)

    def arrays(self) -> Arrays:
        return {path: pick.array() for path, pick in self.picks.items()}

    def as_sent(self, error: CellError) -> CellError:
        """Moves the refusal of a cell in the joined rows to that cell's place in the request."""
        by_field = {field_name(path): pick for path, pick in self.picks.items()}
        pick = by_field.get(error.field)
        if pick is None:
            return error
        row = int(pick.rows[error.index])
        if row != NO_ROW:
            return error.at(pick.side.name(pick.path), row)
        problem = Message(
            "has no record in {}. Use {} to leave such ids out.",
            quoted(error.field),
            option("missing", "drop"),
        )
        first_record = int(self.rows[error.index])
        return CellError(refusal_code(error.code), problem, pick.side.id_fields[0], first_record)
