"""Properties that hold for every metric of the registry."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import regscore
from regscore.core.metrics.catalog import parse_measure
from tests.datasets import EVERY_METRIC, assert_alike, data_sets, rows_of

SEEDS = st.integers(0, 2**32).map(np.random.default_rng)
UNWEIGHTED = data_sets(weighted=[False])
WEIGHTED = data_sets(weighted=[True])


def scores(data, metrics=EVERY_METRIC, **more):
    return regscore.evaluate(**(data | more), metrics=metrics)["metrics"]


def one_output(data, output):
    return {field: rows if rows.ndim == 1 else rows[:, output] for field, rows in data.items()}


@given(data_sets(outputs=[None, 2]), SEEDS)
def test_row_order_changes_nothing(data, rng):
    shuffled = rows_of(data, rng.permutation(len(data["y_true"])))
    assert_alike(scores(shuffled), scores(data))


@given(UNWEIGHTED, st.sampled_from([1.0, 0.7]))
def test_equal_weights_are_no_weights(data, weight):
    assert_alike(scores(data, sample_weight=np.full(len(data["y_true"]), weight)), scores(data))


@given(UNWEIGHTED, SEEDS)
def test_whole_weights_are_repeated_rows(data, rng):
    metrics = [name for name in EVERY_METRIC if not name.startswith("adjusted_r2")]
    weights = rng.integers(1, 5, len(data["y_true"]))
    repeated = rows_of(data, np.repeat(np.arange(len(weights)), weights))
    assert_alike(scores(data, metrics, sample_weight=weights), scores(repeated, metrics))


@given(WEIGHTED, st.sampled_from([1e-300, 1e-7, 0.3, 1e9, 5e307]))
def test_the_scale_of_the_weights_changes_nothing(data, scale):
    assert_alike(scores(data, sample_weight=data["sample_weight"] * scale), scores(data))


@given(WEIGHTED, SEEDS)
def test_a_weight_of_zero_deletes_its_row(data, rng):
    kept = rng.random(len(data["y_true"])) < 0.7
    kept[0] = True
    with_zeros = data | {"sample_weight": data["sample_weight"] * kept}
    reply = regscore.evaluate(**with_zeros, metrics=EVERY_METRIC)
    assert (reply["n"], reply["n_dropped"]) == (kept.sum(), (~kept).sum())
    assert_alike(reply["metrics"], scores(rows_of(data, kept)))


@given(data_sets(outputs=[2, 3]))
def test_outputs_are_scored_one_at_a_time_and_then_averaged(data):
    reply = regscore.evaluate(**data, metrics=EVERY_METRIC)
    n_outputs = data["y_true"].shape[1]
    alone = [scores(one_output(data, output)) for output in range(n_outputs)]
    assert_alike([output["metrics"] for output in reply["outputs"]], alone)
    for name in EVERY_METRIC:
        values = [each[name] for each in alone]
        average = None if None in values else float(np.mean(values))
        assert_alike(reply["metrics"][name], average, at=name)


@given(data_sets())
def test_a_value_lies_in_its_declared_range_or_is_null_with_a_reason(data):
    reply = regscore.evaluate(**data, metrics=EVERY_METRIC)
    nulls = {name for name, value in reply["metrics"].items() if value is None}
    assert reply.get("undefined", {}).keys() == nulls
    for name, value in reply["metrics"].items():
        least, greatest = parse_measure(name).metric.range
        if value is None:
            assert reply["undefined"][name]["code"] != "out_of_range"
        else:
            assert least <= value <= greatest


@given(data_sets(outputs=[None, 2]))
def test_a_perfect_prediction_gets_exactly_the_best_value(data):
    perfect = data | dict.fromkeys(["y_pred", "y_lower", "y_upper"], data["y_true"])
    for name, value in scores(perfect).items():
        best = 1 if parse_measure(name).metric.best in ("highest", "none") else 0
        assert value in (None, best), name


@given(data_sets(outputs=[None, 2], offsets=[50.0, 0.0, 1e9], most_rows=60), SEEDS)
def test_each_group_is_a_plain_evaluation_of_its_rows(data, rng):
    n = len(data["y_true"])
    labels = {"few": rng.integers(0, 3, n), "many": rng.integers(0, 12, n)}
    reply = regscore.evaluate(**data, metrics=EVERY_METRIC, groups=labels)

    assert_alike(reply["metrics"], scores(data))
    assert [(group["by"], int(group["key"])) for group in reply["groups"]] == [
        (by, key) for by, keys in labels.items() for key in np.unique(keys)
    ]
    for group in reply["groups"]:
        is_in_group = labels[group.pop("by")] == int(group.pop("key"))
        alone = regscore.evaluate(**rows_of(data, is_in_group), metrics=EVERY_METRIC)
        assert_alike(group, {key: alone[key] for key in alone.keys() - {"n_dropped", "notes"}})


def test_tied_weighted_medians_do_not_leak_between_groups():
    n_groups = 5_000
    errors = np.tile([1.0, 2, 3, 4, 5, 6], n_groups)
    weights = np.repeat(np.resize([0.1, 1e12, 0.7, 1e-12], n_groups), 6)
    labels = np.repeat(np.arange(n_groups), 6)
    reply = regscore.evaluate(
        0 * errors, errors, sample_weight=weights, groups=labels, metrics="median_absolute_error"
    )
    assert {group["metrics"]["median_absolute_error"] for group in reply["groups"]} == {3.5}
