"""How far off a new prediction may be, and what each view says of that and of the baselines."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

import regscore
from benchmarks.calibration import diagnosis as studies
from benchmarks.calibration import sound_models
from benchmarks.calibration.errors import HEAVY, NORMAL
from tests.report.pages import report
from tests.service.diagnosing import P, Y, diagnosis, numbers_in

EVEN = sound_models.measurements(NORMAL, np.random.default_rng(0), 2_000)


def shown(*arrays, **options):
    return repr(regscore.show(regscore.evaluate(*arrays, **options, diagnose=True)))


def test_errors_of_one_size_have_one_range():
    (only,) = diagnosis(**EVEN)["expected"]
    low, high = np.quantile(EVEN["y_true"] - EVEN["y_pred"], [0.05, 0.95])
    whole = {"from": EVEN["y_pred"].min(), "to": EVEN["y_pred"].max(), "n": 2_000}
    assert only == pytest.approx(whole | {"low": low, "high": high}, rel=0.01)


def test_growing_errors_have_four_ranges_that_join_and_count_every_row():
    large = sound_models.prices(NORMAL, np.random.default_rng(1), 50_000)
    ranges = diagnosis(**large)["expected"]
    assert len(ranges) == 4
    for each in ranges:
        assert each["n"] == pd.Series(large["y_pred"]).between(each["from"], each["to"]).sum()
    for lower, upper in pairwise(ranges):
        assert lower["to"] == upper["from"]
        assert upper["low"] < lower["low"] < 0 < lower["high"] < upper["high"]
    assert sum(each["n"] for each in ranges) == 50_000


@pytest.mark.parametrize("kind", [sound_models.measurements, sound_models.prices])
def test_each_range_holds_nine_new_truths_in_ten(kind):
    shares = studies.held_by_expected(HEAVY, 40, kind, sizes=(40, 300))
    assert 0.87 <= min(shares.values()) <= max(shares.values()) <= 0.93


def test_weights_count_as_repeated_rows():
    misses = EVEN["y_true"] - EVEN["y_pred"]
    weights = np.where(misses > 0, 4, 1)
    (only,) = diagnosis(**EVEN, sample_weight=weights)["expected"]
    repeated = np.quantile(np.repeat(misses, weights), [0.05, 0.95])
    assert [only["low"], only["high"]] == pytest.approx(repeated, rel=0.02)


def test_there_is_none_for_a_few_rows_or_with_no_points():
    assert "expected" not in diagnosis(Y[:19], P[:19])
    assert "expected" in diagnosis(Y[:20], P[:20])
    assert "expected" not in diagnosis(Y, y_lower=P / 2, y_upper=2 * P, metrics="coverage")


def test_constant_and_perfect_predictions_have_one_range():
    assert len(diagnosis(Y, np.full(len(Y), 150))["expected"]) == 1
    (perfect,) = diagnosis(Y, Y)["expected"]
    assert perfect["low"] == perfect["high"] == 0


def test_every_view_gives_the_sentence_and_the_findings(client):
    (only,) = diagnosis(**EVEN)["expected"]
    sentence = (
        f"Nine times in ten, the truth is between {-only['low']:.2f} below and "
        f"{only['high']:.2f} above the prediction."
    )
    assert report(**EVEN).headline == (sentence, "neutral")
    assert sentence in report(**EVEN, gates=["mae<9"])["summary"].text

    with_zeros = EVEN | {"y_pred": np.where(np.arange(2_000) % 30, EVEN["y_pred"], 0)}
    for request, words in ((EVEN, sentence), (with_zeros, "67 predictions (3.4%) are exactly 0")):
        tables = regscore.show(regscore.evaluate(**request, diagnose=True))
        body = {name: values.tolist() for name, values in request.items()} | {"diagnose": True}
        markdown = client.post("/evaluate", json=body, headers={"accept": "text/markdown"}).text
        for text in (repr(tables), tables._repr_html_(), markdown, regscore.report(**request)):
            assert text.count(words) == 1
            assert text.count("Nine times in ten") == 1


def test_the_words_give_every_range():
    ranges = diagnosis(Y, P)["expected"]
    spans = re.findall(r"between [\d.]+ below and [\d.]+ above", shown(Y, P))
    first, *middle, last = ranges
    for span, each in zip(spans, [first, last, *middle], strict=True):
        assert numbers_in(span) == pytest.approx([-each["low"], each["high"]], rel=0.01)


def test_a_range_to_one_side_reads_as_such():
    assert re.search(r"between 9\d\.\d and 10\d above", shown(EVEN["y_true"] + 100, EVEN["y_pred"]))
    assert re.search(r"between 9\d\.\d and 10\d below", shown(EVEN["y_true"], EVEN["y_pred"] + 100))


def test_a_comparison_gives_that_of_its_best_model():
    reply = regscore.compare(Y, {"old": 0.7 * P, "new": P}, diagnose=True)
    assert "above the prediction of 'new', for" in repr(regscore.show(reply))


def test_every_report_opens_with_a_headline():
    text, tone = report(y_true=Y, y_pred=100 * P).headline
    assert text.endswith("and the diagnosis found 1 fault.")
    assert tone == "caution"
    few = {"y_true": np.array([1.0, 2, 3]), "y_pred": np.array([1.0, 2, 6])}
    assert report(**few).headline == ("The model's MAE is 1.", "neutral")


def test_only_what_was_checked_is_claimed():
    text = shown(Y, P)
    assert "negative values, copied truths, baselines, calibration." in text
    assert "A leak through a feature cannot be seen" in text
    assert "negative values" not in shown(Y - 200, P - 200)
    assert "shuffled" not in shown(Y[:30], P[:30])
    assert "miscalibrated" not in diagnosis(Y, 1.3 * P, metrics="pinball@0.9")["checked"]
    assert "checked" not in diagnosis(Y, 100 * P)


@pytest.fixture
def sales():
    """The model does worst on each shop's first day, which has no last value."""
    rng = np.random.default_rng(2)
    rows = pd.DataFrame({"series": np.repeat(range(30), 4), "time": np.tile(range(4), 30)})
    rows["y_true"] = 100 + rng.normal(0, 3, (30, 4)).cumsum(axis=1).ravel() + 10 * rows.series
    rows["y_pred"] = rows.y_true + rng.normal(0, np.where(rows.time == 0, 20, 2))
    return rows


def test_a_baseline_and_the_model_are_set_side_by_side_on_the_same_rows(sales):
    later = sales[sales.time > 0]
    of_model = (later.y_true - later.y_pred).abs().mean()
    of_last = sales.groupby("series").y_true.diff().abs().mean()
    found = diagnosis(**sales, metrics="mae")
    assert found["on_same_rows"] == {"last_value": {"metrics": {"mae": pytest.approx(of_model)}}}

    text = shown(**sales, metrics="mae")
    (sentence,) = re.findall(r"Its MAE is \d+% lower.*", text)
    promised = [100 * (1 - of_model / of_last), of_model, of_last, 90]
    assert numbers_in(sentence) == pytest.approx(promised, rel=0.02)
    assert "The last value, on 90 rows   The model, on those" in text


def test_the_words_say_which_last_value_is_meant(sales):
    past = sales[sales.time < 2].drop(columns="y_pred")
    rows = sales[sales.time >= 2]
    cases = {
        "previous_step": ({}, "one step back"),
        "end_of_history": ({"history": dict(past)}, "is frozen at the end of the history"),
        "cutoff": ({"history": dict(past), "cutoff": rows.time - 1}, "is frozen at each cutoff"),
    }
    for known_until, (options, words) in cases.items():
        assert diagnosis(**rows, **options)["known_until"] == known_until
        assert words in shown(**rows, **options)
    assert "known_until" not in diagnosis(Y, P)
