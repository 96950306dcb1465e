"""What could overturn a decision is checked with no option, at every front door."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import regscore
from benchmarks.calibration import canaries, rankings, unasked
from benchmarks.calibration.errors import NORMAL
from benchmarks.calibration.forecasts import persistent
from tests.commands import run_cli
from tests.datasets import note_codes
from tests.replies import note_message, outcome_of, width_of

N = 2_000
RNG = np.random.default_rng(0)
Y = RNG.normal(50, 10, N)
OLD = Y + RNG.normal(0, 3, N)
NEW = Y + RNG.normal(0, 3, N)


def copies_truths():
    return Y, OLD, np.where(np.arange(N) % 5 < 2, Y, NEW)


def knows_the_answers():
    rng = np.random.default_rng(1)
    weak = 50 + 0.03 * (Y - 50) + rng.normal(0, 1.7, N)
    return Y, weak, Y + rng.normal(0, 0.0014, N)


def predicts_the_median_of_spending():
    """The median has the lower MAE, and a quarter of the total."""
    rng = np.random.default_rng(2)
    median = np.exp(rng.normal(5, 0.3, N))
    sigma = 1.7
    return median * rng.lognormal(0, sigma, N), median * np.exp(sigma**2 / 2), median


def beats_always_zero_on_rare_counts():
    """Zero has the lower MAE."""
    rng = np.random.default_rng(3)
    rate = rng.gamma(2, 0.2, N)
    return rng.poisson(rate), np.zeros(N), rate


def lacks_the_heavy_rows():
    y_pred = np.where(np.arange(N) < 20, np.nan, NEW)
    return y_pred, np.where(np.isnan(y_pred), 100.0, 1.0)


def is_a_twin():
    return Y, OLD, Y + (OLD - Y) * (1 - 2e-5)


def seldom_answers():
    return Y, OLD, np.where(np.arange(N) % 16, np.nan, (Y + OLD) / 2)


def in_python(client, folder, frame, **options):
    return regscore.compare(frame, y_true="y", models=["old", "new"], **options)


def over_http(client, folder, frame, **options):
    query = {"y_true": "y", "models": ["old", "new"], **options}
    csv = frame.to_csv(index=False)
    headers = {"Content-Type": "text/csv"}
    return client.post("/compare", params=query, content=csv, headers=headers).json()


def from_three_files(client, folder, frame, **options):
    for number, rows in enumerate(np.array_split(np.arange(len(frame)), 3)):
        frame.iloc[rows].to_csv(folder / f"{number}.csv", index=False)
    flags = [f"--{name}={value}" for name, value in options.items()]
    done = run_cli(
        "compare", folder, "--y-true=y", "--models=old", "--models=new", "--json", *flags
    )
    reply = json.loads(done.stdout)
    assert done.returncode == (outcome_of(reply) != "pass")
    return reply


def from_summaries(client, folder, frame, missing="error", metrics=None, **options):
    chosen = {"metrics": metrics} if metrics else {}
    parts = [
        regscore.summarize(
            part, y_true="y", models=["old", "new"], confidence=0.95, missing=missing, **chosen
        )
        for part in (frame[::2], frame[1::2])
    ]
    return regscore.merge(json.loads(json.dumps(parts)), **options)


DOORS = [in_python, over_http, from_three_files, from_summaries]


@pytest.mark.parametrize("door", DOORS)
@pytest.mark.parametrize(
    ("simulate", "action", "code", "way_out"),
    [
        (copies_truths, "wait", "possible_leak", {"allow": "possible_leak"}),
        (knows_the_answers, "wait", "possible_leak", {"allow": "possible_leak"}),
        (predicts_the_median_of_spending, "keep", None, {"metrics": "mae"}),
        (beats_always_zero_on_rare_counts, "wait", "metrics_disagree", {"metrics": "rmse"}),
        (is_a_twin, "keep", "negligible_gain", {"margin": 0.01}),
        (seldom_answers, "wait", "uneven_missing", {"gates": "answer_rate>0.05"}),
    ],
)
def test_a_doubtful_winner_ships_only_by_the_way_out_that_is_named(
    client, tmp_path, door, simulate, action, code, way_out
):
    frame = pd.DataFrame(dict(zip(("y", "old", "new"), simulate(), strict=True)))
    reply = door(client, tmp_path, frame, missing="drop")
    assert reply["recommendation"]["action"] == action
    reasons = {reason["code"]: reason["message"] for reason in reply["decision"]["reasons"]}
    (option,) = way_out
    assert option.removesuffix("s") in reasons[code or "total_off"]

    followed = door(client, tmp_path, frame, missing="drop", **way_out)
    assert followed["recommendation"]["action"] == "switch"


@pytest.mark.parametrize("simulate", [copies_truths, knows_the_answers])
def test_a_gate_is_undecided_on_a_leak(simulate):
    y_true, _, y_pred = simulate()
    reply = regscore.evaluate(y_true, y_pred, gates="mae<5")
    assert outcome_of(reply) == "undecided"
    assert reply["decision"]["reasons"][0]["code"] == "possible_leak"
    allowed = regscore.evaluate(y_true, y_pred, gates="mae<5", allow="possible_leak")
    assert outcome_of(allowed) == "pass"


def test_a_loss_to_a_baseline_that_leaks_proves_nothing():
    y_true, sound, leaking = copies_truths()
    reply = regscore.compare(y_true, {"leaking": leaking, "sound": sound})
    assert reply["recommendation"]["action"] == "wait"
    assert "'leaking'" in reply["decision"]["reasons"][1]["message"]


@pytest.mark.parametrize(("n_missing", "outcome"), [(100, "pass"), (101, "undecided")])
def test_a_gate_needs_an_answer_rate_of_95_percent(n_missing, outcome):
    y_pred = np.where(np.arange(N) < n_missing, np.nan, OLD)
    assert outcome_of(regscore.evaluate(Y, y_pred, gates="mae<5", missing="drop")) == outcome
    summary = regscore.summarize(Y, y_pred, missing="drop")
    assert outcome_of(regscore.merge([summary], gates="mae<5")) == outcome
    accepted = regscore.evaluate(Y, y_pred, gates=["mae<5", "answer_rate>=90%"], missing="drop")
    assert outcome_of(accepted) == "pass"


def test_a_model_replaces_a_constant_although_its_r2_has_no_interval():
    reply = regscore.compare(Y, {"mean": np.full(N, Y.mean()), "new": NEW})
    assert reply["comparisons"][-1]["verdict"] == "undefined"
    assert reply["recommendation"]["action"] == "switch"


def test_counts_of_doctor_visits_are_no_repeats():
    data = sm.datasets.randhie.load_pandas()
    linear = sm.OLS(data.endog, sm.add_constant(data.exog)).fit().fittedvalues
    reply = regscore.compare(data.endog, {"constant": np.full(len(linear), 2.5), "linear": linear})
    assert "repeated_rows" not in note_codes(reply)


def test_the_interval_of_a_large_gain_is_possible():
    rng = np.random.default_rng(3)
    old, new = rng.standard_t(3, (2, 100)) * [[1], [0.25]]
    reply = regscore.compare(np.zeros(100), {"old": old, "new": new}, metrics="mse")
    relative = reply["comparisons"][0]["relative"]
    assert -1 < relative["low"] < relative["difference"] < relative["high"] < 0


@pytest.mark.parametrize(
    "study",
    [
        "A correlation of 0.9",
        "A correlation of 0.98",
        "Four rows of each customer together",
        "Five repeats of cross-validation",
    ],
)
def test_equal_models_seldom_get_a_verdict_on_dependent_rows(study):
    """Taken as independent, these rows get one a third of the time or more."""
    assert unasked.STUDIES[study](NORMAL, trials=60)["mae"] <= 0.15


def test_an_equal_canary_on_a_ramp_seldom_gets_a_verdict():
    assert canaries.ramp(NORMAL, trials=20, n=4_000)["mae"] <= 0.1


def test_shocks_that_hit_all_series_seldom_give_a_verdict():
    assert rankings.holdout(NORMAL, trials=30, shocks=0.5)["all rows"] <= 0.14


@pytest.mark.parametrize("key", [Y, OLD, -NEW, np.abs(OLD - Y)])
def test_sorted_rows_keep_the_intervals_of_independent_ones(key):
    order = np.argsort(key)
    models = {"old": OLD[order], "shrunk": (NEW[order] + 50) / 2, "mean": np.full(N, 50.0)}
    reply = regscore.compare(Y[order], models)
    assert reply["resampling"] == {"unit": "row", "n": N}
    as_independent = regscore.compare(Y[order], models, allow="autocorrelated_errors")
    assert reply["comparisons"] == as_independent["comparisons"]


def test_many_prices_that_are_sorted_by_the_truth_count_as_independent():
    rng = np.random.default_rng(1)
    y_pred = rng.lognormal(size=200_000)
    y_true = y_pred * rng.lognormal(sigma=0.5, size=len(y_pred))
    order = np.argsort(y_true)
    reply = regscore.evaluate(y_true[order], y_pred[order], confidence=0.95)
    assert reply["resampling"]["unit"] == "row"


def test_a_rising_series_is_not_taken_for_sorted_rows():
    y_true = 10.0 * np.arange(N)
    old, new = y_true + persistent(NORMAL, np.random.default_rng(5), (2, N), correlation=0.8)
    reply = regscore.compare(y_true, {"old": old, "new": new}, metrics="mae")
    assert reply["resampling"] == {"unit": "row_block", "n": 12}
    assert "allow=autocorrelated_errors" in note_message(reply, "autocorrelated_errors")

    allowed = regscore.compare(
        y_true, {"old": old, "new": new}, metrics="mae", allow="autocorrelated_errors"
    )
    assert width_of(reply["comparisons"][0]) > 1.3 * width_of(allowed["comparisons"][0])


def wandering_guesses(n_models):
    """They know nothing of the truth, so its mean beats each."""
    noise = persistent(NORMAL, np.random.default_rng(6), (n_models, N), correlation=0.8)
    return {f"guess {number}": 50 + 4 * each for number, each in enumerate(noise)}


def finding_codes(scored):
    return [finding["code"] for finding in scored["diagnosis"]["findings"]]


def test_a_model_with_alike_neighbours_is_set_against_its_baselines():
    (guess,) = wandering_guesses(1).values()
    reply = regscore.evaluate(Y, guess, confidence=0.95, diagnose=True)
    assert reply["resampling"]["unit"] == "row_block"
    assert finding_codes(reply) == ["beaten_by_baseline"]


def test_each_of_three_models_with_alike_neighbours_is_diagnosed():
    reply = regscore.compare(Y, wandering_guesses(3), diagnose=True)
    assert reply["resampling"]["unit"] == "row_block"
    assert [finding_codes(model) for model in reply["models"]] == [["beaten_by_baseline"]] * 3


def test_a_weak_baseline_does_not_hide_what_two_challengers_depend_on():
    """Their errors persist, which their differences from the noisy baseline do not show."""
    rng = np.random.default_rng(7)
    n_certain = 0
    for _ in range(40):
        first, second = persistent(NORMAL, rng, (2, N), correlation=0.9)
        models = {"weak": Y + rng.normal(0, 30, N), "first": Y + first, "second": Y + second}
        n_certain += regscore.compare(Y, models, metrics="mae", resamples=200)["best"]["certain"]
    assert n_certain <= 4


def first_reason(reply):
    reasons = reply["decision"]["reasons"]
    return next(reason for reason in reasons if reason["code"] != "recommendation")


def test_two_huge_errors_do_not_hide_behind_their_own_interval():
    new = (Y + NEW) / 2
    assert outcome_of(regscore.compare(Y, {"old": OLD, "new": new})) == "pass"
    new[[300, 900]] += 200
    reply = regscore.compare(Y, {"old": OLD, "new": new})
    assert [each["verdict"] for each in reply["comparisons"][:2]] == ["better", "inconclusive"]
    assert outcome_of(reply) == "undecided"
    assert first_reason(reply)["code"] == "may_be_far_worse"


def test_the_spread_of_the_truth_does_not_hold_up_a_canary():
    rng = np.random.default_rng(4)
    y_true = rng.lognormal(4, 1, 3_000)
    variant = rng.choice(["old", "new"], len(y_true), p=[0.8, 0.2])
    y_pred = y_true + rng.normal(0, np.where(variant == "old", 30, 20))
    reply = regscore.compare(y_true, y_pred=y_pred, variant=variant, baseline="old")
    assert reply["comparisons"][-1]["metric"] == "r2"
    assert reply["comparisons"][-1]["verdict"] == "inconclusive"
    assert reply["recommendation"]["action"] == "switch"


def test_a_margin_is_no_stricter_on_a_weak_model():
    weak = 50 + 0.02 * (Y - 50)
    twin = Y + (weak - Y) * 1.002
    reply = regscore.compare(Y, {"old": weak, "new": twin}, margin=0.02)
    assert reply["comparisons"][-1]["beyond_margin"]
    assert reply["recommendation"]["action"] == "switch"


def test_a_canary_that_got_the_easy_group_is_compared_within_the_groups():
    rng = np.random.default_rng(5)
    is_easy = rng.random(N) < 0.5
    variant = np.where(rng.random(N) < np.where(is_easy, 0.5, 0.05), "new", "old")
    y_pred = Y + rng.normal(0, np.where(is_easy, 1, 4))
    region = np.where(is_easy, "easy", "hard")

    def compared(**options):
        return regscore.compare(Y, y_pred=y_pred, variant=variant, baseline="old", **options)

    assert compared()["recommendation"]["action"] == "switch"
    grouped = compared(groups=region)
    assert grouped["recommendation"]["action"] == "wait"
    assert grouped["comparisons"] == compared(strata=region)["comparisons"]
    for no_strata in ({"groups": variant}, {"groups": np.arange(N) % 7}, {"by": "y_pred:q4"}):
        assert "stratified" not in note_codes(compared(**no_strata))


@pytest.mark.parametrize("door", ["rows", "summaries"])
def test_a_third_model_with_gaps_does_not_hide_the_worst_rows_of_another(door):
    is_hard = np.arange(N) % 3 == 0
    new = Y + (NEW - Y) * np.where(is_hard, 5, 0.5)
    models = {"old": OLD, "new": new, "sparse": np.where(is_hard, np.nan, 2 * OLD - Y)}
    options = {"models": models, "baseline": "old", "missing": "drop", "confidence": 0.95}
    if door == "rows":
        reply = regscore.compare(Y, **options)
    else:
        reply = regscore.merge([regscore.summarize(Y, **options)])
    assert outcome_of(reply) == "undecided"
    assert "'sparse' has no prediction. Compare without" in reply["recommendation"]["message"]
    assert outcome_of(regscore.compare(Y, {"old": OLD, "new": new})) == "fail"


def gated_as_rows(y_pred, *, groups=None, sample_weight=None, **options):
    data = {"groups": groups, "sample_weight": sample_weight, "missing": "drop"}
    return regscore.evaluate(Y, y_pred, **data, **options)


def gated_as_a_summary(y_pred, *, groups=None, sample_weight=None, **options):
    data = {"groups": groups, "sample_weight": sample_weight, "missing": "drop"}
    return regscore.merge([regscore.summarize(Y, y_pred, **data)], **options)


@pytest.mark.parametrize("gated", [gated_as_rows, gated_as_a_summary])
def test_a_gated_group_with_no_predictions_has_not_passed(gated):
    shop = np.where(np.arange(N) % 40, "large", "small")
    y_pred = np.where(shop == "small", np.nan, NEW)
    options = {"groups": shop, "gates": "mae<5", "gate_groups": True}
    reply = gated(y_pred, **options)
    assert outcome_of(reply) == "undecided"
    assert "('small')" in first_reason(reply)["message"]
    assert outcome_of(gated(y_pred, **options, min_group_size=2)) == "pass"
    assert outcome_of(gated(y_pred, groups=shop, gates="mae<5")) == "pass"


def test_a_gated_group_does_not_pass_on_a_few_of_its_rows():
    shop = np.where(np.arange(N) % 40, "large", "small")
    y_pred = np.where((shop == "small") & (np.arange(N) % 200 > 0), np.nan, NEW)
    options = {"groups": shop, "gate_groups": True}
    reply = gated_as_rows(y_pred, gates="mae<5", **options)
    assert reply["answer_rate"] > 0.95
    assert outcome_of(reply) == "undecided"
    assert "half of the rows in 1 group of 'group' ('small')" in first_reason(reply)["message"]
    accepted = gated_as_rows(y_pred, gates=["mae<5", "answer_rate>0.1"], **options)
    assert outcome_of(accepted) == "pass"


@pytest.mark.parametrize("gated", [gated_as_rows, gated_as_a_summary])
def test_missing_predictions_count_by_their_weight_too(gated):
    y_pred, weights = lacks_the_heavy_rows()
    reply = gated(y_pred, sample_weight=weights, gates="mae<5")
    assert outcome_of(reply) == "undecided"
    assert first_reason(reply)["code"] == "few_answers"
    accepted = gated(y_pred, sample_weight=weights, gates=["mae<5", "answer_rate>0.9"])
    assert outcome_of(accepted) == "pass"

    is_masked = np.arange(N) % 3 == 0
    masked = gated(np.where(is_masked, np.nan, NEW), sample_weight=1.0 - is_masked, gates="mae<5")
    assert outcome_of(masked) == "pass"
    assert masked["answer_rate"] == 1
