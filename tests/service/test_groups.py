import sys

import numpy as np
import pandas as pd
import pytest

import regscore
from tests.datasets import EVERY_METRIC, note_codes, regression


def groups_of(labels, name=None):
    n = len(labels)
    groups = {name: labels} if name else labels
    return regscore.evaluate(np.arange(n), np.ones(n), groups=groups, metrics="mae")


def sizes(reply):
    return [(group["key"], group["n"]) for group in reply["groups"]]


def test_spellings_of_one_label_are_one_group():
    reply = groups_of([1, "1", " 1 ", 1.0, "café", "cafe\u0301\t", None, "", float("nan")])
    assert sizes(reply) == [("1", 4), ("", 3), ("café", 2)]
    assert {group["by"] for group in reply["groups"]} == {"group"}
    assert "notes" not in reply


def test_keys_come_in_an_order_that_the_rows_do_not_decide():
    labels = ["b", 10, "007", 2, "a", -1, 7]
    expected = [(key, 1) for key in ["-1", "2", "007", "7", "10", "a", "b"]]
    assert sizes(groups_of(labels)) == sizes(groups_of(labels[::-1])) == expected


def test_labels_that_differ_by_case_stay_apart_with_a_note():
    reply = groups_of(["North", "north", "south"], name="region")
    assert sizes(reply) == [("North", 1), ("north", 1), ("south", 1)]
    assert note_codes(reply) == ["similar_labels"]
    assert "'North' and 'north'" in reply["notes"][0]["message"]


def test_a_group_with_no_row_left_is_named_in_a_note():
    reply = regscore.evaluate([1, 2, 3], [1, None, 4], groups=["a", "b", "a"], missing="drop")
    assert sizes(reply) == [("a", 2)]
    assert note_codes(reply) == ["groups_dropped"]
    assert "'b'" in reply["notes"][0]["message"]


def test_an_undefined_group_spoils_no_other():
    reply = regscore.evaluate([5, 5, 1, 3], [4, 5, 1, 2], groups=[0, 0, 1, 1], metrics="r2")
    flat, varied = reply["groups"]
    assert flat["undefined"]["r2"]["code"] == "constant_target"
    assert varied == {"by": "group", "key": "1", "n": 2, "metrics": {"r2": 0.5}}


def test_groups_that_span_blocks_match_pandas():
    rng = np.random.default_rng(0)
    n = 300_000
    offset = 1e9
    y_true = pd.Series(rng.normal(offset, 1, n))
    labels = pd.Series(rng.geometric(0.3, n))
    y_pred = y_true + rng.normal(size=n)
    reply = regscore.evaluate(y_true, y_pred, groups=labels, metrics=["mse", "r2"])
    scores = [group["metrics"] for group in reply["groups"]]

    mse = ((y_pred - y_true) ** 2).groupby(labels).mean()
    r2 = 1 - mse / (y_true - offset).groupby(labels).var(ddof=0)
    assert [each["mse"] for each in scores] == pytest.approx(list(mse), rel=1e-12)
    # The R² of a group of one row is null here, and minus infinity in pandas.
    assert [each["r2"] or -np.inf for each in scores] == pytest.approx(list(r2), rel=1e-11)


def test_the_core_runs_no_more_python_for_more_groups():
    """Counts executed lines, not seconds."""
    data = regression(30_000)

    def lines_run_in_core(n_groups):
        count = 0

        def trace(frame, event, _):
            nonlocal count
            file = frame.f_code.co_filename
            # Each distinct label is text that has to be normalised once.
            if "/regscore/core/" not in file or file.endswith("labels.py"):
                return None
            if event == "line":
                count += 1
            return trace

        sys.settrace(trace)
        try:
            regscore.evaluate(**data, groups=np.arange(30_000) % n_groups, metrics=EVERY_METRIC)
        finally:
            sys.settrace(None)
        return count

    lines_run_in_core(3)  # fills the caches
    assert 0 < lines_run_in_core(3_000) < 1.2 * lines_run_in_core(3)


@pytest.mark.parametrize(
    "twin",
    ["New York.", "\uff2eew \uff39ork", "New  York", "New\tYork", "NewYork", "New\u200b York\x00"],
)
def test_labels_that_look_alike_get_the_note_too(twin):
    assert note_codes(groups_of(["New York", twin, "Boston"])) == ["similar_labels"]


def test_labels_that_only_share_their_letters_get_no_note():
    assert note_codes(groups_of(["1.5", "15", "-15", "a.b", "ab", "1 5.0"])) == []
