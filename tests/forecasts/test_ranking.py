"""The ranking of many models, and its measures over series."""

import numpy as np
import pandas as pd
import pytest
import scipy.stats

import regscore
from benchmarks.calibration import rankings
from benchmarks.calibration.errors import NORMAL
from tests.datasets import note_codes

RNG = np.random.default_rng(0)
SERIES = np.repeat(np.arange(30), 20)
TRUTH = RNG.uniform(1, 2, 600)
SCALES = {"naive": 2, "ets": 1, "theta": 1.02}
MODELS = {name: TRUTH + scale * RNG.normal(size=600) for name, scale in SCALES.items()}
# A perfect series, one that is far off, and one on which two models tie.
MODELS["ets"][:20] = TRUTH[:20]
MODELS["theta"][20:40] = 900
MODELS["theta"][40:60] = MODELS["ets"][40:60]


def test_skill_and_win_rate_follow_their_definitions():
    ranking = regscore.compare(TRUTH, MODELS, series=SERIES, metrics=["mae", "r2"])["ranking"]
    errors = pd.DataFrame(MODELS).sub(TRUTH, axis=0).abs().groupby(SERIES).mean()
    skill = 1 - errors.div(errors["naive"], axis=0).clip(0.01, 100).apply(scipy.stats.gmean)
    win_rate = (3 - errors.rank(axis=1)).mean() / 2
    assert [each["model"] for each in ranking] == ["ets", "naive", "theta"]
    assert {each["model"]: each["skill"] for each in ranking} == pytest.approx(skill.to_dict())
    assert {each["model"]: each["win_rate"] for each in ranking} == pytest.approx(
        win_rate.to_dict()
    )


def test_they_are_left_out_where_they_have_no_meaning():
    variants = {"y_pred": MODELS["ets"], "variant": np.arange(600) % 2, "baseline": "0"}
    for reply in (
        regscore.compare(TRUTH, MODELS, metrics="mae"),
        regscore.compare(TRUTH, MODELS, series=SERIES, metrics="r2"),
        regscore.compare(TRUTH, **variants, series=SERIES, metrics="mae"),
    ):
        assert reply["ranking"][0].keys() == {"model", "tied_for_best"}

    with_a_series_of_zeros = np.where(SERIES == 0, 0, TRUTH)
    reply = regscore.compare(with_a_series_of_zeros, MODELS, series=SERIES, metrics="wape")
    assert "skill" not in reply["ranking"][0]
    assert "no_skill" in note_codes(reply)


def test_the_best_are_tied_and_a_clearly_worse_model_is_not():
    tied = rankings.tied_for_best(NORMAL, trials=30, scales=(1, 1, 1.1, 1.2, 1.3))
    assert tied["first"] >= 0.9
    assert tied["second"] >= 0.9
    assert tied["last"] <= 0.1
