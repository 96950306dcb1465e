"""How the rows were found to depend on each other, beyond what their labels and times say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from regscore.core.data.arrays import Integers, Mask


class Persistence(NamedTuple):
    """Of one series of losses for each model. Both arrays are shaped (models,)."""

    is_seen: Mask  # whether a loss resembles the one before it
    outlasts_span: Mask  # whether it does so for so long that no interval can be given


@dataclass(frozen=True)
class Dependence:
    """A list has an entry for the scores, and in a comparison a second for their differences."""

    along_rows: Sequence[Persistence] = ()
    over_time: Sequence[Persistence] = ()
    cases: Integers | None = None  # for each row, a code that its repeats share

    @property
    def neighbours_are_alike(self) -> bool:
        return any(each.is_seen.any() for each in self.along_rows)

    def select(self, rows: Integers | slice) -> "Dependence":
        return self if self.cases is None else replace(self, cases=self.cases[rows])


INDEPENDENT = Dependence()
