"""Which model should ship: each action, for each kind of comparison, through every renderer."""

import json
from dataclasses import dataclass, field

import numpy as np
import pytest

import regscore
from tests.commands import run_cli
from tests.report.pages import Page

N = 4_000
TONES = {"switch": "good", "wait": "caution", "keep": "neutral", "none": "bad"}
DOTS = {"good": "🟢", "caution": "🟡", "neutral": "🔵", "bad": "🔴"}
OPENINGS = {"switch": "Switch", "wait": "Wait", "keep": "Keep", "none": "Ship none"}
CANARY_TONES = TONES | {"keep": "bad"}
CANARY_OPENINGS = OPENINGS | {"switch": "Promote", "keep": "Roll back"}
OUTCOMES = {"switch": "pass", "wait": "undecided", "keep": "fail", "none": "fail"}


@dataclass
class Case:
    """Each model's MAE, of which `old` is the baseline's, and what the reply should say."""

    maes: dict
    action: str
    model: str | None
    options: dict = field(default_factory=dict)


BETTER = {"old": 1, "new": 0.7}
SLIGHTLY_WORSE = {"old": 1, "new": 1.01}
CASES = {
    "better": Case(BETTER, action="switch", model="new"),
    "better, while the old one breaks the gate": Case(
        BETTER, options={"gates": ["mae<0.8"]}, action="switch", model="new"
    ),
    "within the margin": Case(
        SLIGHTLY_WORSE, options={"margin": 0.2}, action="switch", model="new"
    ),
    "the best of those that pass": Case(
        {"old": 1, "a": 0.8, "b": 0.6, "c": 1.5}, action="switch", model="b"
    ),
    "the margin is not proven": Case(
        SLIGHTLY_WORSE, options={"margin": 0.01}, action="wait", model="old"
    ),
    "too few rows for the gate": Case(
        BETTER, options={"gates": ["n>=9999"]}, action="wait", model="old"
    ),
    "one is worse, and one is open": Case(
        {"old": 1, "a": 2, "b": 1.01},
        options={"margin": 0.01},
        action="wait",
        model="old",
    ),
    "worse": Case({"old": 1, "new": 1.4}, action="keep", model="old"),
    "better, but past a gate": Case(
        BETTER, options={"gates": ["mae>0.9"]}, action="keep", model="old"
    ),
    "all break the gate": Case(BETTER, options={"gates": ["mae<0.1"]}, action="none", model=None),
}


def paired(maes):
    """A request whose models have exactly these MAEs."""
    rng = np.random.default_rng(0)
    y_true = rng.normal(50, 10, N)
    models = {}
    for name, mae in maes.items():
        miss = rng.normal(size=N)
        models[name] = (y_true + mae * miss / np.abs(miss).mean()).tolist()
    return {"y_true": y_true.tolist(), "models": models, "baseline": "old", "metrics": ["mae"]}


def as_paired(request):
    return request


def as_canary(request):
    models = request.pop("models")
    return request | {
        "y_true": request["y_true"] * len(models),
        "y_pred": np.concatenate(list(models.values())).tolist(),
        "variant": np.repeat(list(models), N).tolist(),
    }


def as_merge(request):
    def part(rows):
        models = {name: values[rows] for name, values in request["models"].items()}
        return regscore.summarize(
            request["y_true"][rows], models=models, baseline="old", metrics=["mae"], confidence=0.95
        )

    return {"summaries": [part(slice(N // 2)), part(slice(N // 2, N))]}


@pytest.mark.parametrize(
    ("kind", "route"), [(as_paired, "compare"), (as_canary, "compare"), (as_merge, "merge")]
)
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_every_renderer_gives_the_same_headline(client, tmp_path, case, kind, route):
    request = kind(paired(case.maes)) | case.options | {"resamples": 200}
    tone = (CANARY_TONES if kind is as_canary else TONES)[case.action]
    opening = (CANARY_OPENINGS if kind is as_canary else OPENINGS)[case.action]

    reply = client.post(f"/{route}", json=request).json()
    sentence = reply["recommendation"].pop("message")
    expected = {"action": case.action}
    if case.model:
        expected["model"] = case.model
    assert reply["recommendation"] == expected
    assert reply["decision"]["outcome"] == OUTCOMES[case.action]
    assert reply["decision"]["reasons"][0] == {"code": "recommendation", "message": sentence}
    assert any(map(str.isdigit, sentence))
    assert sentence.startswith(opening)

    path = tmp_path / "request.json"
    path.write_text(json.dumps(request))
    done = run_cli(route, path, "--output", tmp_path / "summary.md")
    assert done.stdout.splitlines()[0] == sentence
    assert done.returncode == (0 if case.action == "switch" else 1)
    assert "Decision:" not in done.stdout

    markdown = (tmp_path / "summary.md").read_text()
    assert markdown.splitlines()[0].replace("`", "'") == f"## {DOTS[tone]} {sentence}"
    assert "Decision:" not in markdown

    if route == "compare":
        page = Page(client.post("/report", json=request).text)
        assert page.headline == (sentence, tone)


def test_each_model_has_its_own_outcome():
    request = paired({"old": 1, "a": 0.7, "b": 2, "c": 1.01})

    def outcomes(**options):
        reply = regscore.compare(**request, margin=0.01, **options)
        return [model["outcome"] for model in reply["models"]]

    assert outcomes(gates=["mae>0.6", "mae<1.005"]) == ["pass", "pass", "fail", "fail"]
    assert outcomes(gates=["mae>1.001"]) == ["fail", "fail", "fail", "undecided"]


def test_a_tie_is_a_reason_to_keep_but_a_canary_waits():
    request = paired({"old": 1, "a": 1.001, "b": 0.999})
    reply = regscore.compare(**request)
    assert reply["recommendation"]["action"] == "keep"
    assert reply["decision"]["outcome"] == "fail"
    assert reply["ranking"] == [
        {"model": name, "tied_for_best": True} for name in ("b", "old", "a")
    ]
    assert regscore.compare(**as_canary(request))["recommendation"]["action"] == "wait"


def test_a_tied_model_replaces_a_baseline_that_breaks_a_gate():
    reply = regscore.compare(**paired({"old": 1.001, "new": 0.999}), gates=["mae<1"])
    assert reply["recommendation"]["message"] == (
        "Switch to 'new': 'old' fails the gate 'mae<1', with MAE 1.001, "
        "and 'new' passes the gate 'mae<1', with MAE 0.999."
    )


@pytest.mark.parametrize("command", ["compare", "report"])
@pytest.mark.parametrize(("new", "status"), [(0.7, 0), (1.001, 1)])
def test_the_exit_status_says_whether_a_challenger_may_ship(tmp_path, command, new, status):
    path = tmp_path / "request.json"
    path.write_text(json.dumps(paired({"old": 1, "new": new, "loser": 2})))
    assert run_cli(command, path, "--output", tmp_path / "out.json").returncode == status


@pytest.mark.parametrize("name", ["decide", "gate_baseline"])
def test_no_option_changes_what_decides(client, name):
    problem = client.post("/compare", json=paired(BETTER) | {name: False}).json()
    assert problem["code"] == "unknown_field"


def test_a_model_that_ranks_first_and_stays_out_is_explained():
    reply = regscore.compare(**paired({"old": 1, "a": 0.8, "b": 0.6}), gates=["mae>0.7"])
    assert reply["best"]["model"] == "b"
    assert reply["recommendation"]["model"] == "a"
    assert reply["recommendation"]["message"].endswith(
        "'b' ranks first by MAE, but it fails the gate 'mae>0.7', with MAE 0.6."
    )


def test_the_sentence_quotes_the_metric_that_decided():
    rng = np.random.default_rng(0)
    y_true = rng.normal(50, 10, N)
    has_blunder = rng.random(N) < 0.05
    old = y_true + rng.normal(size=N)
    new = y_true + rng.normal(size=N) * np.where(has_blunder, 8, 0.3)
    sentence = regscore.compare(y_true, {"old": old, "new": new})["recommendation"]["message"]
    assert sentence.startswith("Keep 'old': the MSE of 'new' is ")
    assert sentence.endswith("That counts, though 'new' ranks first by MAE.")
