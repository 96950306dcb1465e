"""How the rows were found to depend on each other, beyond what their labels and times say."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from regscore.core.data.arrays import Integers, Mask


class Autocorrelation(NamedTuple):
    """Whether each model's losses resemble their neighbours. Both arrays are shaped (models,)."""

    is_seen: Mask  # whether a loss resembles the one before it
    outlasts_span: Mask  # whether it does so for so long that no interval can be given


class Persistence(NamedTuple):
    """The autocorrelation that each kind of interval must allow for."""

    of_scores: Autocorrelation
    of_differences: Autocorrelation  # from the baseline. Outside a comparison, that of the scores.

    @property
    def is_seen(self) -> bool:
        return bool(self.of_scores.is_seen.any() or self.of_differences.is_seen.any())

    def of_model(self, model: int) -> "Persistence":
        """The persistence of one model, whose own losses stand in for its differences."""
        own = Autocorrelation(
            is_seen=self.of_scores.is_seen[[model]],
            outlasts_span=self.of_scores.outlasts_span[[model]],
        )
        return Persistence(of_scores=own, of_differences=own)


@dataclass(frozen=True)
class Dependence:
    """What the search for dependence found. A `Persistence` is None if it was not looked for."""

    along_rows: Persistence | None = None  # in the order in which the rows are stored
    over_time: Persistence | None = None  # of the mean loss at each time
    cases: Integers | None = None  # for each row, a code that its repeats share; None if none

    @property
    def neighbours_are_alike(self) -> bool:
        return self.along_rows is not None and self.along_rows.is_seen

    def select(self, rows: Integers | slice) -> "Dependence":
        return self if self.cases is None else replace(self, cases=self.cases[rows])

    def of_model(self, model: int) -> "Dependence":
        """The dependence of a dataset that keeps only one of its models."""
        return Dependence(
            along_rows=self.along_rows.of_model(model) if self.along_rows else None,
            over_time=self.over_time.of_model(model) if self.over_time else None,
            cases=self.cases,
        )


INDEPENDENT = Dependence()
