"""Everything that the templates may show, ranked so that a list which is cut short keeps what matters."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np

from regscore.render.html import differences, findings
from regscore.render.html.metrics import ShownMetrics
from regscore.render.html.panels import MOST_PANELS, make_panels
from regscore.schemas.replies import Comparison, Evaluation, ModelScores, Scores
from regscore.service.decision import outcome_of
from regscore.service.result import Result

_MOST_MODELS_ON_SEVERAL_OUTPUTS = 3


class Output(NamedTuple):
    position: int
    name: str


class LabelList(NamedTuple):
    by: str
    n_groups: int
    worst: Any  # a group, or in a comparison a contrast
    ranked: Sequence[Any]  # those that fail a gate, then the others, each from the worst


class Contents:
    """An evaluation is treated as a comparison with one nameless model, wherever the two look alike."""

    def __init__(
        self, result: Result, reply: Evaluation | Comparison, row_number: Callable[[int], int], counts_from_zero: bool
    ) -> None:
        assert result.prepared is not None
        self.prepared, self.reply, plan = result.prepared, reply, result.prepared.plan
        self.metrics = ShownMetrics(plan)
        self.counts_from_zero = counts_from_zero
        self.confidence, self.drawn = result.request.level, result.slices[0].drawn
        self.has_variants = result.request.variant is not None
        self.gates_lack_evidence = outcome_of(result.on_gates) == "undecided"
        self.comparison = None if result.lineup is None else cast(Comparison, reply)
        self.models: dict[str, Evaluation | ModelScores]
        if self.comparison is None:
            self.baseline, self.models = "", {"": cast(Evaluation, reply)}
        else:
            self.baseline = self.comparison["baseline"]
            self.models = {model["name"]: model for model in self.comparison["models"]}
        self.output_names = result.request.output_names or reply.get("columns", {}).get("y_true") or plan.output_names
        self.checks = findings.gate_checks(self.models, plan.gates)
        self.undefined = findings.undefined_metrics(
            self.models, reply.get("groups", []), self.output_names, self.metrics
        )

        place_of_model = {name: place for place, name in enumerate(self.models)}
        self.plotted_models = self.leading_models[
            : _MOST_MODELS_ON_SEVERAL_OUTPUTS if self.outputs[1:] else MOST_PANELS
        ]
        self.plotted_outputs = self.outputs[: MOST_PANELS // len(self.plotted_models)]
        self.panels = make_panels(
            self.prepared,
            {place_of_model[name]: name for name in self.plotted_models},
            dict(self.plotted_outputs),
            row_number,
        )

    @cached_property
    def leading_models(self) -> list[str]:
        """The baseline, then the others from best to worst."""
        others = [name for name in self.models if name != self.baseline]
        return [self.baseline, *self.metrics.ranking.ranked(others, self.models.__getitem__, worst=False)]

    @cached_property
    def outputs(self) -> list[Output]:
        """Worst first by the baseline's R², since outputs may each have a unit of their own."""
        outputs = [Output(*each) for each in enumerate(self.output_names)]
        return self.metrics.r2.ranked(outputs, lambda output: self.scores(self.baseline, output), worst=True)

    @property
    def n_series(self) -> int:
        series = self.prepared.dataset.labels.get("series")
        return 1 if series is None else int(np.count_nonzero(np.bincount(series.codes)))

    def scores(self, model: str, output: Output) -> Scores:
        pooled = self.models[model]
        return pooled["outputs"][output.position] if "outputs" in pooled else pooled

    @cached_property
    def standings(self) -> list[differences.Standing]:
        return [] if self.comparison is None else differences.standings(self.comparison, self.metrics)

    @cached_property
    def label_lists(self) -> list[LabelList]:
        """In the order of their first groups."""
        ranking, groups = self.metrics.ranking, cast(Any, self.reply).get("groups", [])
        if self.comparison is None:
            entries = [(each, each, "") for each in ranking.ranked(groups, lambda group: group, worst=True)]
        else:
            contrasts = differences.worst_contrasts_first(groups, self.baseline, ranking)
            entries = [(each, each.scope, each.entry["model"]) for each in contrasts]
        worst = {group["by"]: entry for entry, group, _ in reversed(entries)}
        entries.sort(key=lambda each: (each[2], each[1]["by"], each[1]["key"]) not in self.failed_groups)
        by_list: dict[str, list[Any]] = {}
        for entry, group, _ in entries:
            by_list.setdefault(group["by"], []).append(entry)
        per_group = max(len(self.models) - 1, 1)
        return [LabelList(by, len(ranked) // per_group, worst[by], ranked) for by, ranked in by_list.items()]

    @cached_property
    def failed_checks(self) -> list[findings.Check]:
        return [check for check in self.checks if not check.entry["passed"]]

    @property
    def failed_models(self) -> list[str]:
        return list(dict.fromkeys(check.model for check in self.failed_checks))

    @property
    def failed_rules(self) -> list[str]:
        return list(dict.fromkeys(check.entry["rule"] for check in self.failed_checks))

    def notes(self, *codes: str) -> list[str]:
        return [note["message"] for note in self.reply.get("notes", ()) if note["code"] in codes]

    @cached_property
    def failed_groups(self) -> set[tuple[str, str, str]]:
        """By model, label list and key."""
        return {(model, entry["by"], entry["key"]) for model, entry, _ in self.failed_checks if "by" in entry}

    @cached_property
    def groups_worse_on_any_metric(self) -> int:
        groups = [] if self.comparison is None else self.comparison.get("groups", [])
        return sum(any(entry["verdict"] == "worse" for entry in group["comparisons"]) for group in groups)
