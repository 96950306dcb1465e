"""Intervals over time and series, against cluster-robust standard errors."""

import numpy as np
import pytest
import scipy.signal
import scipy.stats
import statsmodels.api as sm

import regscore
from regscore.core.inference.intervals import EffectiveSizes, Intervals
from regscore.core.inference.shares import independent_trials
from tests.datasets import note_codes
from tests.replies import note_message, outcome_of, width_of

T_OF_12_BLOCKS = scipy.stats.t.ppf(0.975, 11)


def persistent(n, correlation, seed=0):
    """An AR(1) process."""
    shocks = np.random.default_rng(seed).normal(size=n)
    return scipy.signal.lfilter([1], [1, -correlation], shocks)


def scored(miss, **options):
    defaults = {"metrics": "bias", "confidence": 0.95}
    return regscore.evaluate(np.zeros(len(miss)), miss, **defaults | options)


def half_width(scores):
    return width_of(scores["intervals"]["bias"]) / 2


def robust_error(miss, clusters):
    """The cluster-robust standard error of the mean."""
    mean_only = sm.OLS(miss, np.ones(len(miss)))
    return mean_only.fit(cov_type="cluster", cov_kwds={"groups": clusters}).bse[0]


def test_one_series_is_resampled_in_long_blocks_overall_and_in_groups():
    miss = persistent(720, 0.8)
    time = np.arange(720)
    reply = scored(miss, time=time, groups=time // 360, resamples=4000)
    assert reply["resampling"] == {"unit": "time_block", "n": 12}
    assert note_codes(reply) == []

    of_all_rows = T_OF_12_BLOCKS * robust_error(miss, clusters=time // 60)
    of_second_half = T_OF_12_BLOCKS * robust_error(miss[360:], clusters=time[:360] // 30)
    assert half_width(reply) == pytest.approx(of_all_rows, rel=0.12)
    assert half_width(reply["groups"][1]) == pytest.approx(of_second_half, rel=0.12)


def test_many_series_have_the_two_way_variance():
    rng = np.random.default_rng(1)
    series, time = np.divmod(np.arange(30 * 120), 120)
    block = time // 10
    miss = rng.normal(size=3600) + 1.5 * rng.normal(size=30)[series] + rng.normal(size=12)[block]
    # The shocks were drawn block by block, and so would seem to outlast the span.
    reply = scored(miss, time=time, series=series, resamples=4000, allow="autocorrelated_errors")
    two_way = robust_error(miss, clusters=np.stack([series, block], axis=1))
    assert reply["resampling"] == {"unit": "series_and_time_block", "n": 12}
    assert half_width(reply) == pytest.approx(2.1 * two_way, rel=0.12)

    assert scored(miss, series=series)["resampling"] == {"unit": "series", "n": 30}
    few_series = scored(miss, time=time, series=series % 3)
    assert few_series["resampling"]["unit"] == "time_block"
    clustered = scored(miss, time=time, series=series % 3, clusters=series)
    assert clustered["resampling"]["unit"] == "cluster_and_time_block"


def test_a_short_span_of_few_series_has_no_interval_however_many_rows_it_has():
    miss = persistent(1400, 0)
    reply = scored(
        miss,
        time=np.arange(1400) % 14,
        series=np.arange(1400) // 200,
        gates="bias<9",
        gate_on="interval",
    )
    assert "intervals" not in reply
    assert note_codes(reply) == ["too_few_times_for_interval"]
    assert reply["decision"]["outcome"] == "undecided"


@pytest.mark.parametrize(
    ("n_steps", "unit", "n_notes"),
    [(4, "series", 2), (8, "series_and_time_block", 1), (24, "series_and_time_block", 1)],
)
def test_enough_series_give_verdicts_that_hold_for_these_times(n_steps, unit, n_notes):
    n = 60 * n_steps
    series, time = np.divmod(np.arange(n), n_steps)
    models = {"old": 3 * persistent(n, 0), "new": persistent(n, 0, seed=1)}
    options = {"series": series, "by": "horizon", "metrics": "mae"}
    reply = regscore.compare(np.zeros(n), models, time=time, **options)
    timeless = regscore.compare(np.zeros(n), models, **options)
    assert {group["comparisons"][0]["verdict"] for group in reply["groups"]} == {"better"}
    assert reply["groups"] == timeless["groups"]
    assert reply["resampling"]["unit"] == unit
    time_changed_nothing = reply["comparisons"] == timeless["comparisons"]
    assert time_changed_nothing == (unit == "series")
    assert note_codes(reply) == ["these_times_only"] * n_notes
    assert ("at these times" in reply["recommendation"]["message"]) == (unit == "series")


def test_each_group_rests_on_what_it_has_enough_of():
    series, time = np.divmod(np.arange(40 * 30), 30)
    groups = np.select([time >= 5, series >= 3], ["long", "wide"], "small")
    reply = scored(persistent(1200, 0), series=series, time=time, groups=groups)
    has_intervals = {group["key"]: "intervals" in group for group in reply["groups"]}
    assert has_intervals == {"long": True, "small": False, "wide": True}
    assert "('wide')" in note_message(reply, "these_times_only")
    assert "('small')" in note_message(reply, "too_few_times_for_interval")


@pytest.mark.parametrize("n", range(20, 50, 3))
def test_twenty_times_are_enough(n):
    assert "intervals" in scored(persistent(n, 0), time=np.arange(n))


def test_errors_that_persist_beyond_what_was_allowed_for_get_a_note():
    miss = persistent(365, 0.7)
    assert note_codes(scored(miss)) == ["autocorrelated_errors"]
    assert note_codes(scored(miss, confidence=None)) == note_codes(scored(persistent(365, 0))) == []
    assert note_codes(scored(np.repeat(persistent(100, 0), 4), clusters=np.arange(400) // 4)) == []
    assert note_codes(scored(persistent(365, 0.99), time=np.arange(365))) == ["persistent_errors"]


@pytest.mark.parametrize(("field", "rows_of_a_value"), [("time", 250), ("clusters", 500)])
def test_a_few_long_blocks_can_tell_two_shares_apart(field, rows_of_a_value):
    rows = np.arange(6000)
    a, b = np.random.default_rng(2).normal(size=(2, 6000))
    b *= 1.3
    blocks = {field: rows // rows_of_a_value}
    reply = regscore.compare(np.zeros(6000), {"a": a, "b": b}, metrics="within@1", **blocks)
    (comparison,) = reply["comparisons"]
    assert comparison["verdict"] == "worse"
    assert outcome_of(reply) == "fail"

    gain = (np.abs(b) <= 1).astype(float) - (np.abs(a) <= 1)
    expected = T_OF_12_BLOCKS * robust_error(gain, clusters=rows // 500)
    assert width_of(comparison) / 2 == pytest.approx(expected, rel=0.15)


def test_shares_that_agree_in_a_few_uniform_clusters_stay_uncertain():
    miss = np.repeat([0.5] * 8 + [2.0] * 4, 100)
    clusters = np.arange(1200) // 100
    reply = regscore.compare(
        np.zeros(1200), {"a": miss, "b": -miss}, metrics="within@1", clusters=clusters
    )
    assert reply["comparisons"][0]["high"] == pytest.approx(1 - 0.025 ** (1 / 12), rel=0.1)


def test_a_merge_passes_the_warning_on_unless_few_rows_had_it():
    def summary(correlation, seed):
        miss = persistent(365, correlation, seed) * np.sqrt(1 - correlation**2)
        return regscore.summarize(np.zeros(365), miss, metrics="mae", confidence=0.95)

    warned = summary(0.7, seed=0)
    others = [summary(0, seed) for seed in range(1, 12)]
    merged = regscore.merge([others[0], warned])
    assert note_codes(merged) == ["autocorrelated_errors"]
    assert note_codes(regscore.merge([merged["summary"], others[1]])) == ["autocorrelated_errors"]
    assert note_codes(regscore.merge([warned, *others])) == []

    with_unreadable_notes = warned | {"notes": 7}
    assert "autocorrelated_errors" not in note_codes(regscore.merge([with_unreadable_notes]))


def test_the_trials_behind_a_share_follow_korn_and_graubard():
    share = 0.9
    error = 0.03
    units = 12
    rows = 5000
    one_value = (1, 1, 1, 1)
    intervals = Intervals(*np.full((4, *one_value), error))
    sizes = EffectiveSizes(np.array([units]), np.array([rows]))
    trials = independent_trials(np.full(one_value, share), intervals, sizes, 0.025)
    # Their variance divides by the units less one, and a bootstrap's by the units.
    variance = error**2 * units / (units - 1)
    factor = (scipy.stats.t.ppf(0.975, rows - 1) / scipy.stats.t.ppf(0.975, units - 1)) ** 2
    assert trials.item() == pytest.approx(share * (1 - share) / variance * factor, rel=1e-3)
