"""Rows that come several times, as in repeated cross-validation."""

import numpy as np
import pytest

import regscore
from benchmarks.calibration import repeats
from benchmarks.calibration.errors import NORMAL
from tests.datasets import note_codes
from tests.replies import note_message, width_of


@pytest.mark.parametrize(
    "case",
    [
        {"shuffled": True, "repeats": 2},
        {"ratings": True, "repeats": 3},
        {"ratings": True, "shuffled": True},
    ],
)
def test_repeats_count_once_with_no_option(case):
    y, models, cases = repeats.cross_validation(NORMAL, np.random.default_rng(0), **case)
    models["new"][7] = np.nan

    def compare(**options):
        return regscore.compare(y, models, metrics="mae", missing="drop", **options)

    plain = compare()
    assert plain["resampling"]["unit"] == "repeated_row"
    assert "allow=repeated_rows" in note_message(plain, "repeated_rows")
    width = width_of(plain["comparisons"][0])

    declared = compare(clusters=cases)
    assert "repeated_rows" not in note_codes(declared)
    assert width == pytest.approx(width_of(declared["comparisons"][0]), rel=0.15)

    allowed = compare(allow="repeated_rows")
    assert allowed["resampling"] == {"unit": "row", "n": len(y) - 1}
    assert width > 1.25 * width_of(allowed["comparisons"][0])

    without_intervals = regscore.evaluate(y, models["old"])
    assert "repeated_rows" not in note_codes(without_intervals)


def test_ordinary_sets_seldom_get_the_note():
    assert max(repeats.noted_on_ordinary_sets(NORMAL, trials=200).values()) <= 0.01


def test_a_balanced_design_and_variants_on_the_same_rows_are_no_repeats():
    rng = np.random.default_rng(0)
    y = np.tile([1.0, 2, 3, 4, 5], 40)
    assert note_codes(regscore.evaluate(y, y + rng.normal(size=200), confidence=0.95)) == []
    y = np.tile(rng.normal(size=100), 2)
    reply = regscore.compare(
        y, y_pred=y + rng.normal(size=200), variant=np.repeat(["a", "b"], 100), baseline="a"
    )
    assert "repeated_rows" not in note_codes(reply)
