"""Turns the options into what the core must compute."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.inference.gates import Gate, parse_gate
from regscore.core.inference.intervals import IntervalOptions
from regscore.core.inference.resampling import JACKKNIFE_BLOCKS
from regscore.core.inference.withholding import fewest_resamples
from regscore.core.messages import option
from regscore.core.metrics.catalog import asks_for_all, names_of_all, parse_measure
from regscore.core.metrics.inputs import PredictionForm, bind_levels
from regscore.core.metrics.measure import Measure
from regscore.core.metrics.metric_set import MetricSet
from regscore.core.phrases import counted
from regscore.core.statistics.terms import SQUARED_ERROR
from regscore.schemas.limits import Limits, len_in_json
from regscore.schemas.options import BASIC_METRICS, Options

_KEY_CHARACTERS_OF_A_CELL = 100
# A resample of few rows still has its scores to hold, and a rank or a quantile costs more than a mean.
_LEAST_ROWS_OF_WORK = 1_000
_WORK_OF_ORDER_STATISTIC = 10


@dataclass(frozen=True)
class Plan:
    metric_set: MetricSet
    labels: Mapping[
        str, int
    ]  # each metric as the caller wrote it, with its place among the measures
    named: frozenset[int]  # the places of those that were asked for by name, and not through `all`
    gates: Sequence[Gate]
    output_names: Sequence[str]
    forms: Sequence[PredictionForm]  # of each model

    @property
    def measures(self) -> tuple[Measure, ...]:
        return self.metric_set.measures

    @property
    def n_output_scores(self) -> int:
        """Several outputs have their average too."""
        return 1 if len(self.output_names) == 1 else 1 + len(self.output_names)

    @cached_property
    def reads_squares(self) -> bool:
        return any(
            reduction.term == SQUARED_ERROR for reduction in self.metric_set.usual_reductions
        )

    @property
    def has_points(self) -> bool:
        """False where a model gives only bounds. Nothing may then be said of its point predictions."""
        return not any(form.absent_point for form in self.forms)

    @cached_property
    def levels(self) -> list[float]:
        """Those at which samples are read: for the metrics, and for the report's bands."""
        return sorted(
            {0.05, 0.25, 0.5, 0.75, 0.95}.union(*(measure.levels for measure in self.measures))
        )

    def position(self, measure: Measure) -> int:
        return self.measures.index(measure)

    def only(self, position: int) -> "Plan":
        return replace(self, metric_set=self.metric_set.only([position]))

    def enforce_result_size(
        self, key_lists: Mapping[str, Sequence[str]], models: Collection[str], limits: Limits
    ) -> None:
        """`key_lists` are by the name of their label list. One model needs no name."""
        n_groups, n_models = sum(map(len, key_lists.values())), len(models) or 1
        limits.enforce_groups(n_groups)
        # A reply repeats a group's key in each of its gate checks.
        key_characters = sum(sum(map(len, keys)) for keys in key_lists.values())
        long_keys = key_characters // _KEY_CHARACTERS_OF_A_CELL * len(self.gates)
        cells = (
            (1 + n_groups) * self.n_output_scores * (len(self.labels) + len(self.gates)) + long_keys
        ) * n_models
        noun = "result cells (groups × outputs × metrics × models)"
        way_out = "Ask for fewer metrics, gates or groups, or shorten the labels."
        limits.enforce("max_result_cells", cells, noun, way_out)
        of_groups = sum(
            len(keys) * len_in_json(by) + len_in_json(keys) for by, keys in key_lists.items()
        )
        names = (self.labels, self.output_names, models, [gate.rule for gate in self.gates])
        of_a_cell = sum(max(map(len_in_json, each), default=0) for each in names)
        limits.enforce_reply_bytes(of_groups * (1 + len(self.gates) * n_models) + cells * of_a_cell)

    def enforce_resampling_work(
        self,
        method: IntervalOptions,
        sizes: Sequence[tuple[int, int]],
        n_models: int,
        limits: Limits,
    ) -> None:
        """`sizes` has, for each bootstrap, the buckets that a metric which merges draws from, and the rows."""
        n_merging = sum(each.reductions is not None for each in self.measures)
        of_others = (len(self.measures) - n_merging) * _WORK_OF_ORDER_STATISTIC
        work = sum(
            n_merging * max(buckets, _LEAST_ROWS_OF_WORK)
            + of_others * max(rows, _LEAST_ROWS_OF_WORK)
            for buckets, rows in sizes
        )
        fitting = (
            limits.max_resampling_work // (work * len(self.output_names) * n_models)
            - JACKKNIFE_BLOCKS
        )
        if method.resamples > fitting:
            is_useful = fitting >= fewest_resamples(method.tail())
            way_out = (
                f"Use {option('resamples', fitting)} or fewer; or"
                if is_useful
                else "No useful number fits;"
            )
            raise InputError(
                ErrorCode.TOO_MUCH_RESAMPLING_WORK,
                f"The bootstrap (rows × resamples × metrics) is past the limit set by REGSCORE_MAX_RESAMPLING_WORK. "
                f"{way_out} send fewer rows, metrics or models, or use the command line.",
                "resamples",
            )


def method_of(options: Options) -> IntervalOptions | None:
    if (level := options.level) is None:
        return None
    return IntervalOptions(
        level, options.resamples, options.seed, options.sequential, bool(options.reference)
    )


def make_plan(
    options: Options,
    n_outputs: int,
    forms: Sequence[PredictionForm],
    *,
    has_history: bool = False,
    for_report: bool = False,
) -> Plan:
    """A report opens with the basic metrics, so they are scored for it whether or not they were asked for."""
    return _plan(
        tuple(options.metrics),
        tuple(options.gates or ()),
        options.multioutput == "variance_weighted",
        None if options.output_weights is None else tuple(options.output_weights),
        None if options.output_names is None else tuple(options.output_names),
        n_outputs,
        tuple(forms),
        has_history,
        BASIC_METRICS if for_report and not any(form.absent_point for form in forms) else (),
    )


@lru_cache(maxsize=64)
def _plan(
    spellings: tuple[str, ...],
    rules: tuple[str, ...],
    variance_weighted: bool,
    output_weights: tuple[float, ...] | None,
    output_names: tuple[str, ...] | None,
    n_outputs: int,
    forms: tuple[PredictionForm, ...],
    has_history: bool,
    unasked: tuple[str, ...],
) -> Plan:
    _check_outputs(variance_weighted, output_weights, output_names, n_outputs)
    by_label: dict[str, Measure] = {}
    for index, spelling in enumerate(spellings):
        if not asks_for_all(spelling):
            by_label[spelling] = bind_levels(parse_measure(spelling, "metrics", index), forms)
            continue
        for name in names_of_all(has_history):
            with suppress(InputError):  # the models do not give what it reads
                by_label[name] = bind_levels(parse_measure(name), forms)
    gates = [
        replace(gate, subject=bind_levels(gate.subject, forms))
        if isinstance(gate.subject, Measure)
        else gate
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
        forms,
    )


def _check_outputs(
    variance_weighted: bool,
    weights: Sequence[float] | None,
    names: Sequence[str] | None,
    n_outputs: int,
) -> None:
    for field, values in (("output_weights", weights), ("output_names", names)):
        if values is not None and len(values) != n_outputs:
            cause = f"{option(field)} has {counted(len(values), 'value')} for {counted(n_outputs, 'output')}."
            raise InputError(ErrorCode.LENGTH_MISMATCH, f"{cause} Give one for each.", field)
    if names is not None and len(set(names)) < n_outputs:
        raise InputError(
            ErrorCode.INVALID_VALUE,
            "output_names has a name twice. Give each output its own.",
            "output_names",
        )
    if weights is not None and not any(weights):
        raise InputError(
            ErrorCode.ZERO_WEIGHTS,
            "output_weights are all zero. Make at least one positive.",
            "output_weights",
        )
    if weights is not None and variance_weighted:
        both = f"{option('output_weights')} and {option('multioutput', 'variance_weighted')}"
        raise InputError(
            ErrorCode.CONFLICTING_OPTIONS,
            f"{both} each weigh the outputs. Leave one out.",
            "output_weights",
        )
