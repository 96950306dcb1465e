"""A request, checked as a whole and ready for the core."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from regscore.core.data.arrays import Floats, Integers, Mask
from regscore.core.data.bounds import Crossings, find_crossings
from regscore.core.data.checking import check, refuse_empty
from regscore.core.data.columns import WEIGHTS, Y_TRUE, Columns, FieldPath, count_outputs, flattened
from regscore.core.data.dataset import Dataset
from regscore.core.data.labels import Labels
from regscore.core.errors import InputError
from regscore.core.messages import Note, counted
from regscore.schemas.fields import Request
from regscore.schemas.limits import Limits
from regscore.service.forecasting import notes_on_cutoffs, with_forecasts
from regscore.service.lineup import Lineup, line_up
from regscore.service.plan import Plan, make_plan
from regscore.service.slicings import make_slicings


@dataclass(frozen=True)
class Prepared:
    plan: Plan
    columns: Columns
    lineup: Lineup | None
    dataset: Dataset
    kept: Integers | None  # the request's index of each row, if any was dropped
    present: Mapping[FieldPath, Mask]
    notes: Sequence[Note] = ()

    @property
    def n_dropped(self) -> int:
        return len(self.columns.y_true) - self.dataset.n_rows

    @property
    def slicings(self) -> Mapping[str, Labels]:
        """The label lists of the rows that are scored."""
        sent = self.columns.slicings
        return sent if self.kept is None else {by: labels.select(self.kept) for by, labels in sent.items()}

    def crossings(self) -> list[Crossings]:
        return list(find_crossings(self.columns, self.dataset, self.kept))

    def dropped_keys(self) -> dict[str, list[str]]:
        """For each label list, the groups whose rows were all dropped."""
        return {by: [] if self.kept is None else labels.unused_keys() for by, labels in self.slicings.items()}

    def answers(self, by: str | None = None) -> tuple[Floats, Floats]:
        """How many rows with a truth each model has a prediction for, and how many such rows there are.

        Both are shaped (models, groups), for the groups of `by` that are scored, or for all rows.
        """
        n_rows, variant = len(self.columns.y_true), self.columns.labels.get(("variant",))
        codes = np.zeros(n_rows, np.intp) if by is None else self.columns.slicings[by].codes
        scored = [0] if by is None else np.unique(codes if self.kept is None else codes[self.kept])

        def count(asked: Mask, *paths: FieldPath) -> Floats:
            has_all = np.logical_and.reduce([asked, *(self.present[path] for path in paths if path in self.present)])
            return np.bincount(codes, has_all, minlength=1)[scored].astype(np.float64)

        asked_of = [(np.ones(n_rows, bool), model) for model in self.columns.models]
        if variant is not None and self.lineup is not None:
            places = variant.places_among(self.lineup.names)
            asked_of = [(places == at, self.columns.models[0]) for at in range(len(self.lineup.names))]
        answered = [count(asked, Y_TRUE, *model.values()) for asked, model in asked_of]
        return np.array(answered), np.array([count(asked, Y_TRUE) for asked, _ in asked_of])


def prepare(request: Request, limits: Limits, *, for_report: bool = False, may_be_empty: bool = False) -> Prepared:
    columns = Columns(request.data)
    n_outputs = count_outputs(columns.y_true)
    if len(columns.y_true) or not may_be_empty:
        refuse_empty(columns)
    limits.enforce("max_outputs", n_outputs, "outputs", "Send a row for each case, not for each output.", "y_true")
    limits.enforce_values(sum(getattr(column, "size", None) or len(column) for _, column in flattened(request.data)))

    plan = make_plan(request, n_outputs, columns.models, for_report=for_report)
    lineup = line_up(request, columns, plan.metric_set.measures)
    n_models = len(lineup.names) if lineup else 1
    plan.enforce_result_size([labels.keys for labels in columns.slicings.values()], n_models, limits)
    prepared = Prepared(plan, columns, lineup, *check(columns, drop_missing=request.missing == "drop"))
    if prepared.dataset.n_rows == 0 and not may_be_empty:
        if WEIGHTS in columns.numbers and np.all(columns.numbers[WEIGHTS] == 0):
            raise InputError("zero_weights", "sample_weight is all zero. Make some weight positive.", "sample_weight")
        raise no_rows_left(prepared.n_dropped)
    notes = notes_on_cutoffs(prepared.dataset)
    if request.by:
        baseline = lineup.baseline if lineup and columns.model_names else 0
        slicings, on_slicings = make_slicings(request, columns, baseline, prepared.kept, limits)
        columns.slicings, notes = {**columns.slicings, **slicings}, notes + on_slicings
        plan.enforce_result_size([labels.keys for labels in columns.slicings.values()], n_models, limits)
    if prepared.dataset.n_rows and any(measure.metric.needs_history for measure in plan.metric_set.measures):
        dataset, on_history = with_forecasts(prepared.dataset, request)
        return replace(prepared, dataset=dataset, notes=notes + on_history)
    return replace(prepared, notes=notes)


def no_rows_left(n_dropped: int) -> InputError:
    cause = f"All of the {counted(n_dropped, 'row')} had a missing value or a weight of zero"
    return InputError("no_rows", f"{cause if n_dropped else 'There are no rows'}, so there is nothing to score.")
