"""Turns the options into what the core must compute."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.inference.gates import Gate, parse_gate
from regscore.core.inference.intervals import IntervalOptions
from regscore.core.messages import Message, option
from regscore.core.metrics.catalog import asks_for_all, names_of_all, parse_measure
from regscore.core.metrics.inputs import PredictionForm, bind_levels
from regscore.core.metrics.measure import Measure
from regscore.core.metrics.metric_set import MetricSet
from regscore.core.phrases import counted
from regscore.core.statistics.terms import SQUARED_ERROR
from regscore.schemas.options import BASIC_METRICS, Options

# Samples are always read at these levels, since the report draws bands between them.
_USUAL_LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What is to be scored and gated. A measure is known by its position in `measures`."""

    metric_set: MetricSet
    labels: Mapping[str, int]  # each metric as the caller wrote it, with its position
    named: frozenset[int]  # the positions that were asked for by name, and not through `all`
    gates: Sequence[Gate]
    output_names: Sequence[str]
    forms: Sequence[PredictionForm]  # of each model

    @property
    def measures(self) -> tuple[Measure, ...]:
        return self.metric_set.measures

    @property
    def asked(self) -> list[int]:
        """The positions of the measures of `metrics`. Gates and the report may add others."""
        return list(dict.fromkeys(self.labels.values()))

    @property
    def n_output_scores(self) -> int:
        """The length of the scores' axis of outputs. Several outputs also have their average."""
        n_outputs = len(self.output_names)
        return 1 if n_outputs == 1 else n_outputs + 1

    @cached_property
    def reads_squares(self) -> bool:
        return any(each.term == SQUARED_ERROR for each in self.metric_set.usual_reductions)

    @property
    def has_points(self) -> bool:
        """Whether every model gives point predictions, and not only bounds or quantiles."""
        return not any(form.absent_point for form in self.forms)

    @cached_property
    def levels(self) -> list[float]:
        """The levels at which samples are turned into quantiles, ascending."""
        levels = set(_USUAL_LEVELS)
        for measure in self.measures:
            levels.update(measure.levels)
        return sorted(levels)

    def position(self, measure: Measure) -> int:
        return self.measures.index(measure)

    def only(self, position: int) -> "Plan":
        """A plan that scores just one of the measures, which is then at position 0."""
        return replace(self, metric_set=self.metric_set.only([position]))


class _Outputs(NamedTuple):
    """The options about outputs, in a form that can be hashed."""

    n: int
    names: tuple[str, ...] | None
    weights: tuple[float, ...] | None
    are_weighted_by_variance: bool


def make_plan(
    options: Options,
    n_outputs: int,
    forms: Sequence[PredictionForm],
    *,
    has_history: bool = False,
    for_report: bool = False,
) -> Plan:
    """The plan for the options. `forms` has the form of each model's predictions."""
    outputs = _Outputs(
        n=n_outputs,
        names=None if options.output_names is None else tuple(options.output_names),
        weights=None if options.output_weights is None else tuple(options.output_weights),
        are_weighted_by_variance=options.multioutput == "variance_weighted",
    )
    # A report opens with the basic metrics, whether or not they were asked for.
    shows_basics = for_report and not any(form.absent_point for form in forms)
    return _cached_plan(
        spellings=tuple(options.metrics),
        rules=tuple(options.gates or ()),
        unasked=BASIC_METRICS if shows_basics else (),
        outputs=outputs,
        forms=tuple(forms),
        has_history=has_history,
    )


@lru_cache(maxsize=64)
def _cached_plan(
    *,
    spellings: tuple[str, ...],
    rules: tuple[str, ...],
    unasked: tuple[str, ...],
    outputs: _Outputs,
    forms: tuple[PredictionForm, ...],
    has_history: bool,
) -> Plan:
    _check_outputs(outputs)
    by_label = _measures_by_label(spellings, forms, has_history)
    gates = [_parse_gate(rule, index, forms) for index, rule in enumerate(rules)]
    gated = [gate.subject for gate in gates if isinstance(gate.subject, Measure)]
    measures = tuple(dict.fromkeys([*by_label.values(), *gated, *map(parse_measure, unasked)]))
    labels = {label: measures.index(measure) for label, measure in by_label.items()}
    return Plan(
        metric_set=MetricSet(measures, outputs.weights, outputs.are_weighted_by_variance),
        labels=labels,
        named=frozenset(labels[spelling] for spelling in spellings if spelling in labels),
        gates=gates,
        output_names=outputs.names or [str(output) for output in range(outputs.n)],
        forms=forms,
    )


def _measures_by_label(
    spellings: Sequence[str], forms: Sequence[PredictionForm], has_history: bool
) -> dict[str, Measure]:
    by_label = {}
    for index, spelling in enumerate(spellings):
        if not asks_for_all(spelling):
            by_label[spelling] = bind_levels(parse_measure(spelling, "metrics", index), forms)
            continue
        for name in names_of_all(has_history):
            with suppress(InputError):  # `all` skips a metric that some model has no input for.
                by_label[name] = bind_levels(parse_measure(name), forms)
    if not by_label:
        message = Message(
            "No metric can score all of these models. Give each a {}, or each its bounds.",
            option("y_pred"),
        )
        raise InputError(ErrorCode.MISSING_FIELD, message, "y_pred")
    return by_label


def _parse_gate(rule: str, index: int, forms: Sequence[PredictionForm]) -> Gate:
    gate = parse_gate(rule, index)
    if isinstance(gate.subject, Measure):
        return replace(gate, subject=bind_levels(gate.subject, forms))
    return gate


def _check_outputs(outputs: _Outputs) -> None:
    for field, values in (("output_weights", outputs.weights), ("output_names", outputs.names)):
        if values is not None and len(values) != outputs.n:
            message = Message(
                "{} has {} for {}. Give one for each.",
                option(field),
                counted(len(values), "value"),
                counted(outputs.n, "output"),
            )
            raise InputError(ErrorCode.LENGTH_MISMATCH, message, field)
    if outputs.names is not None and len(set(outputs.names)) < outputs.n:
        cause = "output_names has a name twice. Give each output its own."
        raise InputError(ErrorCode.INVALID_VALUE, cause, "output_names")
    if outputs.weights is not None and not any(outputs.weights):
        cause = "output_weights are all zero. Make at least one positive."
        raise InputError(ErrorCode.ZERO_WEIGHTS, cause, "output_weights")
    if outputs.weights is not None and outputs.are_weighted_by_variance:
        message = Message(
            "{} and {} each weigh the outputs. Leave one out.",
            option("output_weights"),
            option("multioutput", "variance_weighted"),
        )
        raise InputError(ErrorCode.CONFLICTING_OPTIONS, message, "output_weights")


def interval_options(options: Options) -> IntervalOptions | None:
    """The options of the confidence intervals, or None if no intervals are wanted."""
    if options.level is None:
        return None
    return IntervalOptions(
        confidence=options.level,
        resamples=options.resamples,
        seed=options.seed,
        sequential=bool(options.sequential),
    )


def has_default_metrics(options: Options) -> bool:
    """Whether the metrics are the default ones, so that the caller has not said what matters."""
    return tuple(options.metrics) == BASIC_METRICS
