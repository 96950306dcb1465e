"""Each doubt is refused at each door, its advice leads to the right number, and `allow` goes on."""

import json
from typing import NamedTuple

import numpy as np
import pytest

import regscore
from regscore.core.codes import DoubtCode
from tests.commands import run_cli
from tests.datasets import note_codes
from tests.doubts.doors import Refusal, at_the_prompt, in_python, over_http
from tests.tables.files import xlsx

RNG = np.random.default_rng(0)
TRUTH = RNG.uniform(20, 90, 20).round(1)
PREDICTED = (TRUTH + RNG.normal(0, 3, 20)).round(1)
MAE = np.abs(TRUTH - PREDICTED).mean()
PAST = RNG.uniform(20, 90, 30).round(1)
IDS = range(1, 21)


def csv(**columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def files(main, **others):
    return {part: (f"{part}.csv", text) for part, text in {"file": main, **others}.items()}


def sheet(y_pred):
    return [["y_true", "y_pred"], *zip(TRUTH, y_pred, strict=True)]


def score(metric):
    return lambda reply: reply["metrics"][metric]


class Case(NamedTuple):
    code: str
    files: dict
    options: dict
    right: object
    words: str = ""  # of the advice, where it is to mend the files
    mended: dict | None = None
    choice: int = 0  # among the options that it offers
    read: object = score("mae")
    route: str = "evaluate"
    is_of_files: bool = False  # Python takes none.
    then: dict | None = None  # what else the advice asks for


PLAIN = csv(y_true=TRUTH, y_pred=PREDICTED)
SHOPS = csv(shop=[f"s{each}" for each in IDS], y_true=TRUTH, y_pred=PREDICTED)
WITH_IDS = csv(id=IDS, y_pred=PREDICTED)
GAPPED = [time for time in range(30) if time != 12]
SEASONAL_STEPS = [abs(PAST[time] - PAST[time - 7]) for time in GAPPED if time - 7 in GAPPED]
TIMED = csv(time=range(30, 50), y_true=TRUTH, y_pred=PREDICTED)
LONG = csv(
    id=np.repeat(IDS, 3),
    quantile=[0.1, 0.5, 0.9] * 20,
    y_true=TRUTH.repeat(3),
    y_pred=(PREDICTED[:, np.newaxis] + [-9, 0, 9]).ravel(),
)
CASES = [
    Case("fill_value", files(PLAIN + "-9999,-9999\n50,-999\n"), {}, MAE),
    Case(
        "doubtful_limit",
        files(csv(y_true=TRUTH, y_pred=TRUTH * 1.4)),
        {"gates": "mape<5"},
        "fail",
        read=lambda reply: reply["decision"]["outcome"],
    ),
    Case(
        "large_margin",
        files(csv(y_true=TRUTH, old=PREDICTED, new=2 * PREDICTED - TRUTH)),
        {"models": ["old", "new"], "metrics": "mae", "margin": 5},
        "keep",
        read=lambda reply: reply["recommendation"]["action"],
        route="compare",
    ),
    Case(
        "similar_ids",
        files(WITH_IDS, truth=csv(id=[f"{each:02}" for each in IDS], y_true=TRUTH)),
        {},
        MAE,
        words="write it alike",
        mended=files(WITH_IDS, truth=csv(id=IDS, y_true=TRUTH)),
    ),
    Case(
        "history_not_cut",
        files(PLAIN, history=csv(y_true=[*PAST, *TRUTH])),
        {"metrics": "mase"},
        MAE / np.abs(np.diff(PAST)).mean(),
        words="End it before the forecasts",
        mended=files(PLAIN, history=csv(y_true=PAST)),
        read=score("mase"),
    ),
    Case(
        "gaps_in_history",
        files(TIMED, history=csv(time=GAPPED, y_true=PAST[GAPPED])),
        {"metrics": "mase", "time": "time", "season": 7},
        MAE / np.mean(SEASONAL_STEPS),
        words="between 11 and 13",
        mended=files(TIMED, history=csv(time=[*GAPPED, 12], y_true=[*PAST[GAPPED], ""])),
        read=score("mase"),
    ),
    Case("possible_long_format", files(LONG), {}, MAE, then={"id": "id"}),
    Case("possible_totals_row", files(SHOPS + "Total,1300,1290\n"), {}, MAE, is_of_files=True),
    Case(
        "possible_thousands",
        files("y_true;y_pred\n987;1.012\n1.593;1.631\n"),
        {},
        (25 + 38) / 2,
        is_of_files=True,
    ),
    Case(
        "possible_shifted_row",
        files("y_true,y_pred,\n1,200.5,1180\n551,505,\n"),
        {},
        (20.5 + 46) / 2,
        words="Row 2 has a number to the right",
        mended=files("y_true,y_pred,\n1200.5,1180,\n551,505,\n"),
        is_of_files=True,
    ),
    Case(
        "possible_stray_quote",
        files(SHOPS.replace("s3,", '"s3,').replace("s6,", 's6",')),
        {},
        MAE,
        words="remove the stray quotes",
        mended=files(SHOPS),
        is_of_files=True,
    ),
    Case(
        "possible_second_header",
        files(SHOPS.replace("shop,y_true,y_pred\n", ",y_true,y_pred\n,2024,2024\n")),
        {},
        MAE,
        words="Row 2 looks like a second row",
        mended=files(SHOPS.removeprefix("shop")),
        is_of_files=True,
    ),
    Case(
        "other_sheet",
        {"file": ("both.xlsx", xlsx(train=sheet(TRUTH), test=sheet(PREDICTED)))},
        {},
        MAE,
        choice=1,
        is_of_files=True,
    ),
]
DOORS = ["http", "prompt", "python"]


@pytest.fixture
def call(request, client, tmp_path):
    doors = {"http": over_http(client), "prompt": at_the_prompt(tmp_path), "python": in_python}
    return doors[request.param]


@pytest.mark.parametrize(
    ("call", "case"),
    [
        pytest.param(door, case, id=f"{case.code} {door}")
        for case in CASES
        for door in DOORS[: 2 if case.is_of_files else 3]
    ],
    indirect=["call"],
)
def test_the_advice_leads_to_the_right_number(call, case):
    refusal = call(case.route, case.files, case.options)
    assert isinstance(refusal, Refusal)
    assert refusal.offered[-1] == ("allow", case.code)

    if case.mended:
        assert case.words in refusal.text
        followed = call(case.route, case.mended, case.options)
    else:
        advised = dict([refusal.offered[case.choice]]) | (case.then or {})
        followed = call(case.route, case.files, case.options | advised)
    assert case.read(followed) == pytest.approx(case.right)
    assert case.code not in note_codes(followed)

    allowed = call(case.route, case.files, case.options | {"allow": case.code})
    assert case.code in note_codes(allowed)
    assert case.read(allowed) != pytest.approx(case.right)


@pytest.fixture(params=DOORS)
def send_json(request, client, tmp_path):
    """Gives the reply, or the text of the refusal."""

    def send(route, **fields):
        if request.param == "http":
            reply = client.post(f"/{route}", json=fields).json()
            return reply.get("detail", reply)
        if request.param == "python":
            try:
                return getattr(regscore, route)(**fields)
            except regscore.InputError as error:
                return error.detail
        (tmp_path / "request.json").write_text(json.dumps(fields))
        done = run_cli(route, tmp_path / "request.json", "--json")
        return done.stderr if done.returncode == 2 else json.loads(done.stdout)

    return send


def test_one_row_of_many_outputs(send_json):
    y_true = TRUTH.tolist()
    y_pred = PREDICTED.tolist()
    nested = {"y_true": [y_true], "y_pred": [y_pred]}
    assert "send flat arrays" in send_json("evaluate", **nested)
    assert "send flat arrays" in send_json("summarize", **nested)
    flat = send_json("evaluate", y_true=y_true, y_pred=y_pred)
    assert flat["metrics"]["rmse"] == pytest.approx(np.sqrt(np.mean((TRUTH - PREDICTED) ** 2)))
    named = send_json("evaluate", **nested, output_names=list(map(str, IDS)))
    assert named["metrics"]["rmse"] == pytest.approx(MAE)
    assert "one_row" in note_codes(send_json("evaluate", **nested, allow=["one_row"]))


def test_a_summary_that_comes_twice(send_json):
    first, second = (regscore.summarize(TRUTH[at::2], PREDICTED[at::2]) for at in (0, 1))
    assert "Send each one once" in send_json("merge", summaries=[first, second, first])
    empty = regscore.summarize([], [])
    merged = send_json("merge", summaries=[first, empty, second, empty])
    assert merged["metrics"]["mae"] == pytest.approx(MAE)
    allowed = send_json("merge", summaries=[first, first], allow=["repeated_summary"])
    assert (allowed["n"], note_codes(allowed)) == (20, ["repeated_summary"])


def test_summaries_of_which_only_some_are_weighted(send_json):
    weights = np.arange(1, 21) * 100.0
    first = regscore.summarize(TRUTH[:10], PREDICTED[:10], sample_weight=weights[:10])
    unweighted = regscore.summarize(TRUTH[10:], PREDICTED[10:])
    assert "every part with weights" in send_json("merge", summaries=[first, unweighted])
    second = regscore.summarize(TRUTH[10:], PREDICTED[10:], sample_weight=weights[10:])
    expected = np.average(np.abs(TRUTH - PREDICTED), weights=weights)
    assert send_json("merge", summaries=[first, second])["metrics"]["mae"] == pytest.approx(
        expected
    )


def test_a_file_that_is_named_twice(tmp_path):
    (tmp_path / "a.csv").write_text(csv(y_true=TRUTH[:10], y_pred=PREDICTED[:10]))
    (tmp_path / "b.csv").write_text(csv(y_true=TRUTH[10:], y_pred=PREDICTED[10:]))
    empty = tmp_path / "c.csv"
    empty.write_text("y_true,y_pred\n")
    refused = run_cli("evaluate", tmp_path, tmp_path / "a.csv")
    assert refused.returncode == 2
    assert "'a.csv'. Name each file once" in refused.stderr
    reply = json.loads(run_cli("evaluate", tmp_path, empty, "--json").stdout)
    assert reply["metrics"]["mae"] == pytest.approx(MAE)


def test_every_doubt_has_its_advice_followed():
    of_other_tests = {
        "one_row",
        "repeated_summary",
        "mixed_weights",
        "repeated_file",
        "larger_sums_in_history",
        "other_step_in_history",
    }
    in_python_alone = {"index_mismatch"}
    assert {case.code for case in CASES} | of_other_tests | in_python_alone == set(DoubtCode)


@pytest.mark.parametrize("on_dask", [False, True], ids=["streamed", "on Dask"])
def test_doubts_hold_where_files_are_pooled(tmp_path, scheduler, on_dask):
    where_to_run = [f"--scheduler={scheduler}"] if on_dask else []
    (tmp_path / "a.csv").write_text(SHOPS + "Total,1300,1290\n")
    (tmp_path / "b.csv").write_text("shop,y_true,y_pred\nx,-9999,40\ny,-9999,41\n")

    def run(*flags):
        return run_cli("evaluate", tmp_path, *where_to_run, *flags, "--json")

    assert "a.csv: Row 22 is labelled 'Total'" in run("--missing=drop").stderr
    assert "b.csv: Column 'y_true', row 2 is -9999" in run("--where=shop!=Total").stderr
    reply = json.loads(run("--where=shop!=Total", "--missing=drop").stdout)
    assert reply["metrics"]["mae"] == pytest.approx(MAE)
    assert (reply["n_dropped"], note_codes(reply)) == (2, ["fill_values_dropped"])


def test_a_summary_keeps_an_allowed_doubt_as_a_note_and_merges_without_allow():
    y_true = [*TRUTH, -9999]
    y_pred = [*PREDICTED, 50]
    with pytest.raises(regscore.InputError) as refusal:
        regscore.summarize(y_true, y_pred)
    assert (refusal.value.code, refusal.value.field, refusal.value.index) == (
        "fill_value",
        "y_true",
        20,
    )
    summary = regscore.summarize(y_true, y_pred, allow="fill_value")
    assert note_codes(summary) == ["fill_value"]
    assert regscore.merge([summary])["n"] == 21
    with pytest.raises(regscore.InputError, match="allow=doubtful_limit"):
        regscore.merge([summary], gates="r2>90")
