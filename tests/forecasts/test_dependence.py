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


def persistent(n, correlation, seed=0):
    return scipy.signal.lfilter([1], [1, -correlation], np.random.default_rng(seed).normal(size=n))


def scored(miss, **options):
    return regscore.evaluate(np.zeros(len(miss)), miss, **{"metrics": "bias", "confidence": 0.95, **options})


def reach(block):
    return (block["intervals"]["bias"]["high"] - block["intervals"]["bias"]["low"]) / 2


def robust_error(miss, clusters):
    return sm.OLS(miss, np.ones(len(miss))).fit(cov_type="cluster", cov_kwds={"groups": clusters}).bse[0]


def test_one_series_is_resampled_in_long_blocks_overall_and_in_groups():
    miss, time = persistent(720, 0.8), np.arange(720)
    reply = scored(miss, time=time, groups=time // 360, resamples=4000)
    t = scipy.stats.t.ppf(0.975, 11)
    assert (reply["resampling"], note_codes(reply)) == ({"unit": "time_block", "n": 12}, [])
    assert reach(reply) == pytest.approx(t * robust_error(miss, time // 60), rel=0.12)
    assert reach(reply["groups"][1]) == pytest.approx(t * robust_error(miss[360:], time[:360] // 30), rel=0.12)


def test_many_series_have_the_two_way_variance():
    rng, (series, time) = np.random.default_rng(1), np.divmod(np.arange(30 * 120), 120)
    miss = rng.normal(size=3600) + 1.5 * rng.normal(size=30)[series] + rng.normal(size=12)[time // 10]
    reply = scored(miss, time=time, series=series, resamples=4000)
    two_way = robust_error(miss, np.stack([series, time // 10], axis=1))
    assert reply["resampling"] == {"unit": "series_and_time_block", "n": 12}
    assert reach(reply) == pytest.approx(2.1 * two_way, rel=0.12)
    assert scored(miss, series=series)["resampling"] == {"unit": "series", "n": 30}
    assert scored(miss, time=time, series=series % 3)["resampling"]["unit"] == "time_block"
    assert scored(miss, time=time, series=series % 3, clusters=series)["resampling"]["unit"] == "cluster_and_time_block"


def test_a_short_span_of_few_series_has_no_interval_however_many_rows_it_has():
    miss = persistent(1400, 0)
    reply = scored(miss, time=np.arange(1400) % 14, series=np.arange(1400) // 200, gates="bias<9", gate_on="interval")
    assert "intervals" not in reply
    assert (note_codes(reply), reply["decision"]["outcome"]) == (["too_few_times_for_interval"], "undecided")


@pytest.mark.parametrize("n_steps", [8, 24])
def test_enough_series_give_verdicts_that_hold_for_these_times(n_steps):
    series, time = np.divmod(np.arange(60 * n_steps), n_steps)
    models = {"old": 3 * persistent(len(time), 0), "new": persistent(len(time), 0, seed=1)}
    options = {"series": series, "by": "horizon", "metrics": "mae"}
    reply, timeless = (regscore.compare(np.zeros(len(time)), models, time=each, **options) for each in (time, None))
    assert {group["comparisons"][0]["verdict"] for group in reply["groups"]} == {"better"}
    assert reply["groups"] == timeless["groups"]
    assert (reply["comparisons"] == timeless["comparisons"]) == (n_steps == 8)
    assert reply["resampling"]["unit"] == ("series" if n_steps == 8 else "series_and_time_block")
    assert note_codes(reply) == ["these_times_only"] * (2 if n_steps == 8 else 1)


def test_each_group_rests_on_what_it_has_enough_of():
    series, time = np.divmod(np.arange(40 * 30), 30)
    groups = np.select([time >= 5, series >= 3], ["long", "wide"], "small")
    reply = scored(persistent(1200, 0), series=series, time=time, groups=groups)
    assert {group["key"]: "intervals" in group for group in reply["groups"]} == {
        "long": True,
        "small": False,
        "wide": True,
    }
    notes = {note["code"]: note["message"] for note in reply["notes"]}
    assert "('wide')" in notes["these_times_only"]
    assert "('small')" in notes["too_few_times_for_interval"]


@pytest.mark.parametrize("n", range(20, 50, 3))
def test_twenty_times_are_enough(n):
    assert "intervals" in scored(persistent(n, 0), time=np.arange(n))


def test_errors_that_persist_beyond_what_was_allowed_for_get_a_note():
    miss = persistent(365, 0.7)
    assert note_codes(scored(miss)) == ["autocorrelated_errors"]
    assert note_codes(scored(miss, confidence=None)) == note_codes(scored(persistent(365, 0))) == []
    assert note_codes(scored(np.repeat(persistent(100, 0), 4), clusters=np.arange(400) // 4)) == []
    assert note_codes(scored(persistent(365, 0.99), time=np.arange(365))) == ["persistent_errors"]


@pytest.mark.parametrize("field", ["time", "clusters"])
def test_a_few_long_blocks_can_tell_two_shares_apart(field):
    miss, blocks = np.random.default_rng(2).normal(size=(2, 6000)), np.arange(6000) // (250 if field == "time" else 500)
    reply = regscore.compare(np.zeros(6000), {"a": miss[0], "b": 1.3 * miss[1]}, metrics="within@1", **{field: blocks})
    (found,) = reply["comparisons"]
    gain = 1.0 * (np.abs(1.3 * miss[1]) <= 1) - (np.abs(miss[0]) <= 1)
    expected = scipy.stats.t.ppf(0.975, 11) * robust_error(gain, np.arange(6000) // 500)
    assert (found["verdict"], reply["decision"]["outcome"]) == ("worse", "fail")
    assert (found["high"] - found["low"]) / 2 == pytest.approx(expected, rel=0.15)


def test_shares_that_agree_in_a_few_uniform_clusters_stay_uncertain():
    miss, clusters = np.repeat([0.5] * 8 + [2.0] * 4, 100), np.arange(1200) // 100
    reply = regscore.compare(np.zeros(1200), {"a": miss, "b": -miss}, metrics="within@1", clusters=clusters)
    assert reply["comparisons"][0]["high"] == pytest.approx(1 - 0.025 ** (1 / 12), rel=0.1)


def test_a_merge_passes_the_warning_on_unless_few_rows_had_it():
    def summary(correlation, seed):
        return regscore.summarize(np.zeros(365), persistent(365, correlation, seed), metrics="mae", confidence=0.95)

    warned, others = summary(0.9, 0), [summary(0, seed) for seed in range(1, 12)]
    merged = regscore.merge([others[0], warned])
    assert note_codes(merged) == note_codes(regscore.merge([merged["summary"], others[1]])) == ["autocorrelated_errors"]
    assert note_codes(regscore.merge([warned, *others])) == note_codes(regscore.merge([{**warned, "notes": 7}])) == []


def test_the_trials_behind_a_share_follow_korn_and_graubard():
    share, error, units, rows = 0.9, 0.03, 12, 5000
    found = Intervals(*np.full((4, 1, 1, 1, 1), error))
    trials = independent_trials(np.full((1, 1, 1, 1), share), found, EffectiveSizes(np.array([units]), np.array([rows])), 0.025)
    # Their variance divides by the units less one, and a bootstrap's by the units.
    variance = error**2 * units / (units - 1)
    factor = (scipy.stats.t.ppf(0.975, rows - 1) / scipy.stats.t.ppf(0.975, units - 1)) ** 2
    assert trials.item() == pytest.approx(share * (1 - share) / variance * factor, rel=1e-3)
