"""Refuses a job whose reply or whose bootstrap would be too large, before the work is done."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.core.inference.intervals import IntervalOptions
from regscore.core.inference.resampling import JACKKNIFE_BLOCKS
from regscore.core.inference.withholding import fewest_resamples
from regscore.core.messages import Message, Wording, option
from regscore.schemas.limits import Limits, len_in_json
from regscore.service.plan import Plan

_KEY_CHARACTERS_OF_A_CELL = 100
# A resample of few rows still has its scores to hold.
_LEAST_ROWS_OF_WORK = 1_000
# A rank or a quantile costs this many times what a mean does.
_WORK_OF_ORDER_STATISTIC = 10


class BootstrapSize(NamedTuple):
    n_buckets: int  # that a metric which merges draws from
    n_rows: int  # that any other metric weighs


def enforce_result_size(
    plan: Plan, keys_by_list: Mapping[str, Sequence[str]], models: Collection[str], limits: Limits
) -> None:
    """`models` is empty for one model, which needs no name."""
    if limits.trusts_the_data:
        return
    n_models = len(models) or 1
    n_gates = len(plan.gates)
    n_groups = sum(map(len, keys_by_list.values()))
    limits.enforce_groups(n_groups)

    n_scores = (1 + n_groups) * plan.n_output_scores * (len(plan.labels) + n_gates)
    # A reply repeats a group's key in each of its gate checks.
    key_characters = sum(sum(map(len, keys)) for keys in keys_by_list.values())
    n_cells = (n_scores + key_characters // _KEY_CHARACTERS_OF_A_CELL * n_gates) * n_models
    limits.enforce(
        "max_result_cells",
        n_cells,
        "result cells (groups × outputs × metrics × models)",
        "Ask for fewer metrics, gates or groups, or shorten the labels.",
    )

    bytes_of_keys = sum(
        len(keys) * len_in_json(by) + len_in_json(keys) for by, keys in keys_by_list.items()
    )
    names_in_a_cell = (plan.labels, plan.output_names, models, [gate.rule for gate in plan.gates])
    bytes_of_a_cell = sum(max(map(len_in_json, names), default=0) for names in names_in_a_cell)
    limits.enforce_reply_bytes(bytes_of_keys * (1 + n_gates * n_models) + n_cells * bytes_of_a_cell)


def enforce_resampling_work(
    plan: Plan,
    options: IntervalOptions,
    bootstraps: Sequence[BootstrapSize],
    n_models: int,
    limits: Limits,
) -> None:
    n_merging = sum(measure.is_mergeable for measure in plan.measures)
    n_others = len(plan.measures) - n_merging
    work = 0
    for n_buckets, n_rows in bootstraps:
        work += n_merging * max(n_buckets, _LEAST_ROWS_OF_WORK)
        work += n_others * _WORK_OF_ORDER_STATISTIC * max(n_rows, _LEAST_ROWS_OF_WORK)
    work_of_a_resample = work * len(plan.output_names) * n_models
    n_fitting = limits.max_resampling_work // work_of_a_resample - JACKKNIFE_BLOCKS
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
