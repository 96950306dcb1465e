"""Hands the labels of the rows on to their sums, for `groups`, `by` and their like."""

from collections.abc import Mapping
from dataclasses import dataclass

from regscore.core.codes import ErrorCode
from regscore.core.data.arrays import Floats
from regscore.core.data.columns import Columns
from regscore.core.data.labels import Labels
from regscore.core.data.paths import FieldPath, field_name
from regscore.core.data.slicing import PERIODS, Cut, cuts_in
from regscore.core.data.sums import Sums
from regscore.core.data.times import Times
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.schemas.limits import NO_LIMITS
from regscore.schemas.options import Options
from regscore.service.slicings import Values, column_named_by, labels_of
from regscore.service.sums.key import ColumnsByRole, SumKey, as_role, comparable, field_of, selected
from regscore.service.sums.refusals import check_constant

_SUMMED_ROLES = ("y_true", "y_pred")


@dataclass(frozen=True)
class LabelsOfSums:
    columns: Columns  # of the rows
    key: SumKey
    sums: Sums

    def plain(self) -> dict[str, Labels]:
        """The sums' labels in the fields that hold one list, such as `series` and `clusters`."""
        return {field: self._of_sums(each, field) for field, each in self.columns.labels.items()}

    def groups(self) -> dict[str, Labels]:
        return {
            name: self._of_sums(labels, field_name(("groups", name)))
            for name, labels in self.columns.groups.items()
        }

    def features(self) -> dict[str, Floats | Labels]:
        """The features of the sums. One that `sum_by` cuts is left out if it varies in a sum."""
        cut_names = {part.cut.name.casefold() for part in self.key.parts}
        features: dict[str, Floats | Labels] = {}
        for name, values in self.columns.features.items():
            if name.casefold() in cut_names and self._varies(values):
                continue
            check_constant(values, field_name(("features", name)), self.sums)
            rows = self.sums.first_rows
            features[name] = values.select(rows) if isinstance(values, Labels) else values[rows]
        return features

    def for_slicing(
        self, options: Options, by_role: ColumnsByRole, times: Mapping[str, Times]
    ) -> dict[FieldPath, Values]:
        """By the path of each cut of `by`, the sums' values in its column.

        The truth, the prediction and a counted horizon are left out, since they are taken from the
        sums later.
        """
        of_sums: dict[FieldPath, Values] = {}
        for cut in cuts_in(options.by):
            if cut.name.casefold() in _SUMMED_ROLES:
                continue
            if "time" in times and self._cuts_the_periods_column(as_role(cut, by_role)):
                self._check_is_no_finer(cut)
                of_sums[cut.path] = times["time"]
                continue
            values = column_named_by(cut, self.columns, baseline=0)
            if values is None:  # a horizon that is still to be counted
                continue
            # With edges or a period, the rows of a sum need only fall into one group. Bins of equal
            # count are made anew from the sums, so there the rows must have one value.
            has_fixed_groups = bool(cut.edges or cut.period)
            groups = labels_of(values, cut, None, NO_LIMITS) if has_fixed_groups else values
            check_constant(groups, field_of(cut, self.columns), self.sums)
            of_sums[cut.path] = selected(values, self.sums.first_rows)
        return of_sums

    def _of_sums(self, labels: Labels, field: str) -> Labels:
        check_constant(labels, field, self.sums)
        return labels.select(self.sums.first_rows)

    def _varies(self, values: Values) -> bool:
        return self.sums.first_unlike(comparable(values)) is not None

    def _cuts_the_periods_column(self, cut: Cut) -> bool:
        if self.key.period is None:
            return False
        return cut.name.casefold() in ("time", self.key.period.cut.name.casefold())

    def _check_is_no_finer(self, cut: Cut) -> None:
        """Refuses a cut of `by` whose period is shorter than that of the sums."""
        assert self.key.period is not None
        period = self.key.period.cut.period
        if cut.period and PERIODS.index(cut.period) < PERIODS.index(period):
            message = Message(
                "A sum over a {} lies in no one {}. Give {} a period that is at least as long.",
                period,
                cut.period,
                option("by"),
            )
            raise InputError(ErrorCode.NOT_SUMMABLE, message, "by")
