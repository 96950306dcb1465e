import sys

import numpy as np
import pandas as pd
import pytest

import regscore
from tests.datasets import EVERY_METRIC, note_codes, regression


def groups_of(labels, **options):
    n = len(next(iter(labels.values())) if isinstance(labels, dict) else labels)
    return regscore.evaluate(np.arange(n), np.ones(n), groups=labels, metrics="mae", **options)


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
    reply = groups_of({"region": ["North", "north", "south"]})
    assert sizes(reply) == [("North", 1), ("north", 1), ("south", 1)]
    assert note_codes(reply) == ["similar_labels"]
    assert "'North' and 'north'" in reply["notes"][0]["message"]


def test_a_group_with_no_row_left_is_named_in_a_note():
    reply = regscore.evaluate([1, 2, 3], [1, None, 4], groups=["a", "b", "a"], missing="drop")
    assert sizes(reply) == [("a", 2)]
    assert note_codes(reply) == ["groups_dropped"]
    assert "'b'" in reply["notes"][0]["message"]


def test_an_undefined_group_spoils_no_other():
    flat, varied = regscore.evaluate([5, 5, 1, 3], [4, 5, 1, 2], groups=[0, 0, 1, 1], metrics="r2")["groups"]
    assert flat["undefined"]["r2"]["code"] == "constant_target"
    assert varied == {"by": "group", "key": "1", "n": 2, "metrics": {"r2": 0.5}}


def test_groups_that_span_blocks_match_pandas():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"y": rng.normal(1e9, 1, 300_000), "label": rng.geometric(0.3, 300_000)})
    frame["p"] = frame.y + rng.normal(size=len(frame))
    reply = regscore.evaluate(frame.y, frame.p, groups=frame.label, metrics=["mse", "r2"])

    mse = ((frame.p - frame.y) ** 2).groupby(frame.label).mean()
    r2 = 1 - mse / (frame.y - 1e9).groupby(frame.label).var(ddof=0)
    assert [group["metrics"]["mse"] for group in reply["groups"]] == pytest.approx(list(mse), rel=1e-12)
    assert [group["metrics"]["r2"] or -np.inf for group in reply["groups"]] == pytest.approx(list(r2), rel=1e-11)


def test_the_core_runs_no_more_python_for_more_groups():
    """Counts executed lines, not seconds."""
    data = regression(30_000)

    def lines_run_in_core(n_groups):
        count = 0

        def trace(frame, event, _):
            nonlocal count
            count += event == "line"
            name = frame.f_code.co_filename
            # Each distinct label is text that has to be normalised once.
            return trace if "/regscore/core/" in name and "regscore" in name and not name.endswith("labels.py") else None

        sys.settrace(trace)
        try:
            regscore.evaluate(**data, groups=np.arange(30_000) % n_groups, metrics=EVERY_METRIC)
        finally:
            sys.settrace(None)
        return count

    lines_run_in_core(3)
    assert 0 < lines_run_in_core(3_000) < 1.2 * lines_run_in_core(3)


@pytest.mark.parametrize(
    "twin", ["New York.", "\uff2eew \uff39ork", "New  York", "New\tYork", "NewYork", "New\u200b York\x00"]
)
def test_labels_that_look_alike_get_the_note_too(twin):
    assert note_codes(groups_of(["New York", twin, "Boston"])) == ["similar_labels"]


def test_labels_that_only_share_their_letters_get_no_note():
    assert note_codes(groups_of(["1.5", "15", "-15", "a.b", "ab", "1 5.0"])) == []
