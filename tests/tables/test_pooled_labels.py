"""Pooled files agree on a label that one writes as 1 and another as 1.0."""

import pytest

import regscore
from regscore.pipeline import files
from regscore.pipeline.operations import OPERATIONS
from regscore.schemas.limits import NO_LIMITS

HEADER = "shop,kind,y_true,y_pred\n"
WHOLE = "1,a,10,11\n2,a,20,23\n"
WITH_A_GAP = "1.0,a,30,35\n2.0,a,40,47\n,a,50,59\n"


@pytest.fixture(params=[True, False], ids=["in memory", "streamed"])
def mae_by_group(request, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "would_fit_in_a_request", lambda _: request.param)

    def score(texts, **parameters):
        paths = [tmp_path / f"{number}.csv" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(HEADER + text)
        source = files.Files(paths, {"metrics": ["mae"], **parameters})
        reply = OPERATIONS["evaluate"].run(source, NO_LIMITS).reply()
        return {group["key"]: group["metrics"]["mae"] for group in reply["groups"]}

    return score


@pytest.mark.parametrize("texts", [[WHOLE, WITH_A_GAP], [WITH_A_GAP, WHOLE]])
def test_both_spellings_make_one_group(mae_by_group, texts):
    assert mae_by_group(texts, groups=["shop"]) == {"1": 3, "2": 5, "": 9}


def test_they_do_in_a_crossed_slicing_too(mae_by_group):
    scores = mae_by_group([WHOLE, WITH_A_GAP], by=["kind*shop"])
    assert scores == {"a * 1": 3, "a * 2": 5, "a * ": 9}


def test_a_spelling_that_no_other_file_contradicts_stays(mae_by_group):
    scores = mae_by_group(["1.0,a,10,11\n1.10,a,20,23\n", "1.1,a,30,35\n"], groups=["shop"])
    assert scores == {"1.0": 1, "1.10": 3, "1.1": 5}


def test_a_file_with_both_spellings_tells_them_apart(mae_by_group):
    scores = mae_by_group(["1,a,10,11\n1.0,a,20,23\n", "1.0,a,30,35\n"], groups=["shop"])
    assert scores == {"1": 1, "1.0": 4}


@pytest.mark.parametrize("is_small", [True, False], ids=["in memory", "streamed"])
def test_dropped_rows_count_for_the_group_under_its_new_spelling(tmp_path, monkeypatch, is_small):
    monkeypatch.setattr(files, "would_fit_in_a_request", lambda _: is_small)
    (tmp_path / "a.csv").write_text(HEADER + "1,a,10,11\n")
    (tmp_path / "b.csv").write_text(HEADER + "1.0,a,30,35\n" + "1.0,a,40,\n" * 6)
    source = files.Files([tmp_path], {"groups": ["shop"], "missing": ["drop"]})
    summary = OPERATIONS["summarize"].run(source, NO_LIMITS).reply()

    merged = regscore.merge([summary], gates="answer_rate>=0.5", gate_groups=True)
    _, of_shop = merged["gates"]["checks"]
    assert (of_shop["key"], of_shop["observed"]) == ("1", 2 / 8)
