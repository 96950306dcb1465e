"""Rows that come several times, as in repeated cross-validation."""

import numpy as np
import pytest

import regscore
from benchmarks.calibration import repeats
from benchmarks.calibration.errors import NORMAL
from tests.datasets import note_codes


@pytest.mark.parametrize(
    "case", [{"shuffled": True, "repeats": 2}, {"ratings": True, "repeats": 3}, {"ratings": True, "shuffled": True}]
)
def test_the_note_names_clusters_and_they_end_it(case):
    y, models, rows = repeats.cross_validation(NORMAL, np.random.default_rng(0), **case)
    models["new"][7] = np.nan
    plain, advised = (
        regscore.compare(y, models, metrics="mae", missing="drop", clusters=each) for each in (None, rows)
    )
    assert "clusters" in next(note["message"] for note in plain["notes"] if note["code"] == "repeated_rows")
    assert "repeated_rows" not in note_codes(advised)
    narrow, wide = (reply["comparisons"][0]["high"] - reply["comparisons"][0]["low"] for reply in (plain, advised))
    assert wide > 1.25 * narrow
    assert "repeated_rows" not in note_codes(regscore.evaluate(y, models["old"]))


def test_ordinary_sets_seldom_get_the_note():
    study = repeats.STUDIES["The note on ordinary sets: rounded numbers, ratings, and 0 or 1"]
    assert max(study(NORMAL, 200).values()) <= 0.01


def test_a_balanced_design_and_variants_on_the_same_rows_are_no_repeats():
    rng = np.random.default_rng(0)
    y = np.tile([1.0, 2, 3, 4, 5], 40)
    assert note_codes(regscore.evaluate(y, y + rng.normal(size=200), confidence=0.95)) == []
    y = np.tile(rng.normal(size=100), 2)
    reply = regscore.compare(y, y_pred=y + rng.normal(size=200), variant=np.repeat(["a", "b"], 100), baseline="a")
    assert "repeated_rows" not in note_codes(reply)
