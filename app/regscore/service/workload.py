"""Refuses a job whose reply, search or bootstrap would be too large, before the work is done."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.inference.intervals import IntervalOptions
from regscore.core.inference.resampling import JACKKNIFE_BLOCKS
from regscore.core.inference.withholding import fewest_resamples
from regscore.core.messages import Message, Wording, option
from regscore.core.metrics.measure import Measure
from regscore.core.segments.search import SPARE_ATTEMPTS
from regscore.schemas.limits import Limits, len_in_json
from regscore.service.plan import Plan

# The size of a reply is counted in result cells, each of which is one score.
_KEY_CHARACTERS_OF_A_CELL = 100  # So many characters of groups' keys count as one cell.
_CELLS_OF_A_FEATURE_TRIED = 20  # Trying a feature takes as long as writing so many cells.

# The unit of work is the drawing of one row, which takes about 6 ns. In a resample, each row costs:
_WORK_OF_A_MEAN = 0.25
_WORK_OF_A_QUANTILE = 2
_WORK_OF_RANKS = 10  # or of a scaled error, where each row may be a forecast
# And each metric costs, whatever the rows:
_WORK_OF_A_SCORE = 10  # in each group
_LEAST_WORK_OF_A_METRIC = 250  # This bounds memory: the scores of all resamples are held at once.

# A smaller request gets a share of the limit, so that it cannot cost what the largest may.
_PREDICTIONS_FOR_ALL_WORK = 1_500_000
_LEAST_SHARE_OF_WORK = 0.25


class BootstrapSize(NamedTuple):
    n_buckets: int  # what a resample draws from, for a metric that merges
    n_rows: int  # what it draws from for any other metric
    n_groups: int = 1


def enforce_result_size(
    plan: Plan, keys_by_list: Mapping[str, Sequence[str]], models: Collection[str], limits: Limits
) -> None:
    """Refuse a reply of too many cells or bytes. `models` is empty for a single model."""
    if limits.trusts_the_data:
        return
    n_models = len(models) or 1
    n_gates = len(plan.gates)
    n_groups = sum(map(len, keys_by_list.values()))
    limits.enforce_groups(n_groups)

    n_row_sets = 1 + n_groups  # all rows, and each group
    n_scores = n_row_sets * plan.n_output_scores * (len(plan.labels) + n_gates)
    # A reply repeats a group's key in each of its gate checks.
    key_characters = sum(sum(map(len, keys)) for keys in keys_by_list.values())
    cells_of_keys = key_characters // _KEY_CHARACTERS_OF_A_CELL * n_gates
    n_cells = (n_scores + cells_of_keys) * n_models
    limits.enforce(
        "max_result_cells",
        n_cells,
        "result cells (groups × outputs × metrics × models)",
        "Ask for fewer metrics, gates or groups, or shorten the labels.",
    )

    bytes_of_keys = sum(
        len(keys) * len_in_json(by) + len_in_json(keys) for by, keys in keys_by_list.items()
    )
    copies_of_keys = 1 + n_gates * n_models
    bytes_of_cells = n_cells * _bytes_of_names_in_a_cell(plan, models)
    limits.enforce_reply_bytes(bytes_of_keys * copies_of_keys + bytes_of_cells)


def _bytes_of_names_in_a_cell(plan: Plan, models: Collection[str]) -> int:
    """At most: the longest metric, output, model and rule together."""
    rules = [gate.rule for gate in plan.gates]
    n_bytes = 0
    for names in (plan.labels, plan.output_names, models, rules):
        n_bytes += max(map(len_in_json, names), default=0)
    return n_bytes


def enforce_search_size(n_segments: int, n_features: int, n_models: int, limits: Limits) -> None:
    """Refuse too long a search. Each attempt at a segment tries all features and challengers."""
    n_tries = (n_segments + SPARE_ATTEMPTS) * n_features * max(n_models - 1, 1)
    limits.enforce(
        "max_result_cells",
        n_tries * _CELLS_OF_A_FEATURE_TRIED,
        "result cells, counting the search (segments × features × challengers)",
        "Send fewer features or models, or ask for fewer segments.",
        "segments",
    )


def enforce_resampling_work(
    plan: Plan,
    options: IntervalOptions,
    bootstraps: Sequence[BootstrapSize],
    n_models: int,
    limits: Limits,
) -> None:
    """Refuse more resamples than the limit leaves room for. `bootstraps` starts with all rows."""
    n_scored = len(plan.output_names) * n_models
    work = sum(_work_of_a_resample(plan, size, n_scored) for size in bootstraps)
    if n_models > 2:  # The ranking sets them all against the best, by the first metric.
        work += _work_of_a_resample(plan.only(plan.asked[0]), bootstraps[0], n_scored)
    n_predictions = n_scored * max((size.n_rows for size in bootstraps), default=0)
    share = min(max(n_predictions / _PREDICTIONS_FOR_ALL_WORK, _LEAST_SHARE_OF_WORK), 1)
    allowed_work = share * limits.max_resampling_work
    # Each block of the jackknife costs as much as a resample.
    n_fitting = int(allowed_work / max(work, 1)) - JACKKNIFE_BLOCKS
    if options.resamples <= n_fitting:
        return

    way_out: Wording = "No useful number fits;"
    if n_fitting >= fewest_resamples(options.tail()):
        way_out = Message("Use {} or fewer; or", option("resamples", n_fitting))
    message = Message(
        "The bootstrap (rows × resamples × metrics) is past the limit set by "
        "REGSCORE_MAX_RESAMPLING_WORK. {} send fewer rows, metrics or models, or use the command "
        "line.",
        way_out,
    )
    raise InputError(ErrorCode.TOO_MUCH_RESAMPLING_WORK, message, "resamples")


def _work_of_a_resample(plan: Plan, size: BootstrapSize, n_scored: int) -> float:
    """The work of one resample. `n_scored` is outputs × models, which share the draws."""
    needing_rows = [measure for measure in plan.measures if not measure.is_mergeable]
    n_draws = size.n_rows if needing_rows else size.n_buckets

    # Means are counted, and not metrics: metrics share means, and CRPS has one for each level.
    of_means = _WORK_OF_A_MEAN * len(plan.metric_set.usual_reductions) * size.n_buckets
    of_rows = size.n_rows * sum(map(_work_of_a_row, needing_rows))
    of_scores = len(plan.measures) * max(_WORK_OF_A_SCORE * size.n_groups, _LEAST_WORK_OF_A_METRIC)
    return n_draws + n_scored * (of_means + of_rows + of_scores)


def _work_of_a_row(measure: Measure) -> float:
    """The work for each row, of a measure that does not merge."""
    if measure.metric.needs_ranks or measure.metric.needs_history:
        return _WORK_OF_RANKS
    is_skill_score = measure.metric.loss is not None  # It also scores the quantile as a model.
    return _WORK_OF_A_QUANTILE * (2 if is_skill_score else 1)
