"""Turns the options into what the core must compute."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from regscore.core.errors import InputError
from regscore.core.inference.gates import Gate, parse_gate
from regscore.core.messages import counted
from regscore.core.metrics.catalog import Measure, asks_for_all, names_of_all, parse_measure
from regscore.core.metrics.inputs import Offer, bind_levels
from regscore.core.metrics.metric_set import MetricSet
from regscore.core.statistics.terms import SQUARED_ERROR
from regscore.schemas.fields import BASIC_METRICS, Request
from regscore.schemas.limits import Limits

_KEY_CHARACTERS_OF_A_CELL = 100


@dataclass(frozen=True)
class Plan:
    metric_set: MetricSet
    labels: Mapping[
        str, int
    ]  # the metrics as the caller wrote them, each with its place among the metric_set's measures
    named: frozenset[int]  # the places of those that were asked for by name, and not through `all`
    gates: Sequence[Gate]
    output_names: Sequence[str]

    @property
    def n_layers(self) -> int:
        return 1 if len(self.output_names) == 1 else 1 + len(self.output_names)

    @cached_property
    def reads_squares(self) -> bool:
        return any(reduction.term == SQUARED_ERROR for reduction in self.metric_set.usual_reductions)

    def position(self, measure: Measure) -> int:
        return self.metric_set.measures.index(measure)

    def enforce_result_size(self, key_lists: Sequence[Sequence[str]], n_models: int, limits: Limits) -> None:
        n_groups = sum(map(len, key_lists))
        limits.enforce_groups(n_groups)
        # A reply repeats a group's key in each of its gate checks.
        long_keys = sum(sum(map(len, keys)) for keys in key_lists) // _KEY_CHARACTERS_OF_A_CELL * len(self.gates)
        cells = ((1 + n_groups) * self.n_layers * (len(self.labels) + len(self.gates)) + long_keys) * n_models
        noun = "result cells (groups × outputs × metrics × models)"
        limits.enforce(
            "max_result_cells", cells, noun, "Ask for fewer metrics, gates or groups, or shorten the labels."
        )


def make_plan(request: Request, n_outputs: int, offers: Sequence[Offer], *, for_report: bool = False) -> Plan:
    """A report opens with the basic metrics, so they are scored for it whether or not they were asked for."""
    return _plan(
        tuple(request.metrics),
        tuple(request.gates or ()),
        request.multioutput == "variance_weighted",
        None if request.output_weights is None else tuple(request.output_weights),
        None if request.output_names is None else tuple(request.output_names),
        n_outputs,
        tuple(map(frozenset, offers)),
        request.history is not None,
        BASIC_METRICS if for_report else (),
    )


@lru_cache(maxsize=64)
def _plan(
    spellings: tuple[str, ...],
    rules: tuple[str, ...],
    variance_weighted: bool,
    output_weights: tuple[float, ...] | None,
    output_names: tuple[str, ...] | None,
    n_outputs: int,
    offers: tuple[Offer, ...],
    has_history: bool,
    unasked: tuple[str, ...],
) -> Plan:
    _check_outputs(variance_weighted, output_weights, output_names, n_outputs)
    by_label: dict[str, Measure] = {}
    for index, spelling in enumerate(spellings):
        if not asks_for_all(spelling):
            by_label[spelling] = bind_levels(parse_measure(spelling, "metrics", index), offers)
            continue
        for name in names_of_all(has_history):
            with suppress(InputError):  # the models do not give what it reads
                by_label[name] = bind_levels(parse_measure(name), offers)
    gates = [
        replace(gate, subject=bind_levels(gate.subject, offers)) if isinstance(gate.subject, Measure) else gate
        for gate in (parse_gate(rule, index) for index, rule in enumerate(rules))
    ]

    gated = [gate.subject for gate in gates if isinstance(gate.subject, Measure)]
    measures = tuple(dict.fromkeys([*by_label.values(), *gated, *map(parse_measure, unasked)]))
    labels = {label: measures.index(measure) for label, measure in by_label.items()}
    return Plan(
        MetricSet(measures, output_weights, variance_weighted),
        labels,
        frozenset(labels[spelling] for spelling in spellings if spelling in labels),
        gates,
        output_names or [str(output) for output in range(n_outputs)],
    )


def _check_outputs(
    variance_weighted: bool, weights: Sequence[float] | None, names: Sequence[str] | None, n_outputs: int
) -> None:
    for field, values in (("output_weights", weights), ("output_names", names)):
        if values is not None and len(values) != n_outputs:
            detail = (
                f"{field} has {counted(len(values), 'value')} for {counted(n_outputs, 'output')}. Give one for each."
            )
            raise InputError("length_mismatch", detail, field)
    if names is not None and len(set(names)) < n_outputs:
        raise InputError("invalid_value", "output_names has a name twice. Give each output its own.", "output_names")
    if weights is not None and not any(weights):
        raise InputError("zero_weights", "output_weights are all zero. Make at least one positive.", "output_weights")
    if weights is not None and variance_weighted:
        detail = "output_weights and multioutput 'variance_weighted' each set the outputs' weights. Leave one out."
        raise InputError("conflicting_options", detail, "output_weights")
