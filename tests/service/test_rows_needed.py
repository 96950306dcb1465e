"""How many rows would settle a decision that is undecided."""

import numpy as np
import pytest

import regscore
from benchmarks.calibration import outlook
from benchmarks.calibration.errors import NORMAL

RNG = np.random.default_rng(0)
MISS = RNG.normal(size=400)
MAE = np.abs(MISS).mean()


def decision_on(**options):
    return regscore.evaluate(np.zeros(400), MISS, metrics="mae", **options)["decision"]


@pytest.mark.parametrize("trial", [outlook.margin, outlook.canary, outlook.gate])
def test_that_many_rows_settle_most_cases(trial):
    assert outlook.settled(NORMAL, trials=25, trial=trial)["settled"] >= 0.5


def test_the_sentence_gives_the_number():
    decision = decision_on(gates=f"mae<{1.02 * MAE}", gate_on="interval")
    assert decision["rows_needed"] > 4_000
    assert f"about {decision['rows_needed']:,} rows would" in decision["reasons"][0]["message"]


def test_a_gate_on_the_rows_needs_just_those():
    assert decision_on(gates="n>=1500")["rows_needed"] == 1500


def test_scores_that_point_to_a_fail_need_no_more_rows():
    decision = decision_on(gates=f"mae<{0.98 * MAE}", gate_on="interval")
    assert decision["outcome"] == "undecided"
    assert "rows_needed" not in decision
    assert "point to a fail" in decision["reasons"][0]["message"]
