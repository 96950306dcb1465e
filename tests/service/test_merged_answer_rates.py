"""Merged summaries know each group's answer rate, so they decide as the rows do."""

import json

import numpy as np
import pytest

import regscore

N_ROWS = 1_000
Y = np.random.default_rng(0).normal(50, 10, N_ROWS)
P = Y + np.random.default_rng(1).normal(0, 3, N_ROWS)
SHOPS = np.where(np.arange(N_ROWS) < 40, "small", "large")
SPARSE = np.where(np.arange(N_ROWS) < 30, np.nan, P)  # The small shop has 10 of its 40.
# The first part has no scored row of the small shop, and the last has no dropped row.
PARTS = [slice(0, 20), slice(20, 35), slice(35, None)]
GATED = {"gates": "mae<9", "gate_groups": True}
ON_RATES = {"gates": "answer_rate>=0.5", "gate_groups": True}


def summary_of(part, y_pred=SPARSE, **options):
    data = {"y_pred": y_pred[part], "groups": SHOPS[part]}
    return json.loads(json.dumps(regscore.summarize(Y[part], **data, missing="drop", **options)))


def rates(reply):
    return [check["observed"] for check in reply["gates"]["checks"] if "key" in check]


@pytest.mark.parametrize("options", [{}, {"confidence": 0.9}], ids=str)
def test_a_group_with_few_predictions_does_not_pass(options):
    of_rows = regscore.evaluate(Y, SPARSE, groups=SHOPS, missing="drop", **GATED)
    summaries = [summary_of(part, **options) for part in PARTS]
    merged = regscore.merge(summaries, **GATED)
    assert merged["decision"]["outcome"] == "undecided"
    assert merged["decision"]["reasons"] == of_rows["decision"]["reasons"]
    assert rates(regscore.merge(summaries, **ON_RATES)) == [1, 10 / 40]


def test_a_group_that_is_sparse_in_one_part_alone_passes():
    y_pred = np.where(np.arange(N_ROWS) < 15, np.nan, P)
    merged = regscore.merge([summary_of(part, y_pred) for part in PARTS], **GATED)
    assert merged["decision"]["outcome"] == "pass"


def test_each_model_keeps_its_own_rate_in_whichever_order_they_come():
    def summary(part, models):
        models = {name: y_pred[part] for name, y_pred in models.items()}
        options = {"baseline": "old", "confidence": 0.9, "missing": "drop"}
        return regscore.summarize(Y[part], models=models, groups=SHOPS[part], **options)

    first = summary(slice(0, None, 2), {"old": P, "new": SPARSE})
    second = summary(slice(1, None, 2), {"new": SPARSE, "old": P})
    old, new = regscore.merge([first, second], **ON_RATES)["models"]
    assert (rates(old), rates(new)) == ([1, 1], [1, 10 / 40])


def test_the_rates_are_unknown_beside_a_summary_that_did_not_store_them():
    older, *others = (summary_of(part) for part in PARTS)
    older["notes"] = [note for note in older["notes"] if note["code"] != "dropped_answers"]
    assert rates(regscore.merge([older, *others], **ON_RATES)) == [None, None]


@pytest.mark.parametrize("counts", [{"small": [1]}, {"small": [-1, 2]}, [1, 2], None], ids=str)
def test_damaged_counts_are_refused(counts):
    summary = summary_of(PARTS[1])
    summary["notes"] = [{"code": "dropped_answers", "by": "groups", "counts": counts}]
    with pytest.raises(regscore.InputError, match="is damaged"):
        regscore.merge([summary])


def test_a_part_with_no_scored_row_merges_on_its_own():
    merged = regscore.merge([summary_of(PARTS[0])], **GATED)
    assert (merged["n"], merged["decision"]["outcome"]) == (0, "undecided")
