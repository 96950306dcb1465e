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
OUTCOME_IF_FOLLOWED = {"switch": "pass", "wait": "undecided", "keep": "fail", "none": "fail"}


@dataclass
class Case:
    """Each model's MAE, of which `old` is the baseline's, and what the reply should say."""

    maes: dict
    action: str
    model: str | None
    decision: str
    options: dict = field(default_factory=dict)


BETTER = {"old": 1, "new": 0.7}
SLIGHTLY_WORSE = {"old": 1, "new": 1.01}
# The decision is the one that is given unless `decide` says to follow the recommendation.
CASES = {
    "better": Case(BETTER, action="switch", model="new", decision="pass"),
    "better, while the old one breaks the gate": Case(
        BETTER, options={"gates": ["mae<0.8"]}, action="switch", model="new", decision="fail"
    ),
    "within the margin": Case(
        SLIGHTLY_WORSE, options={"margin": 0.2}, action="switch", model="new", decision="pass"
    ),
    "the best of those that pass": Case(
        {"old": 1, "a": 0.8, "b": 0.6, "c": 1.5}, action="switch", model="b", decision="fail"
    ),
    "the margin is not proven": Case(
        SLIGHTLY_WORSE, options={"margin": 0.01}, action="wait", model="old", decision="undecided"
    ),
    "too few rows for the gate": Case(
        BETTER, options={"gates": ["n>=9999"]}, action="wait", model="old", decision="undecided"
    ),
    "one is worse, and one is open": Case(
        {"old": 1, "a": 2, "b": 1.01},
        options={"margin": 0.01},
        action="wait",
        model="old",
        decision="fail",
    ),
    "worse": Case({"old": 1, "new": 1.4}, action="keep", model="old", decision="fail"),
    "better, but past a gate": Case(
        BETTER, options={"gates": ["mae>0.9"]}, action="keep", model="old", decision="fail"
    ),
    "only the baseline is let off": Case(
        BETTER,
        options={"gates": ["mae<0.1"], "gate_baseline": False},
        action="keep",
        model="old",
        decision="fail",
    ),
    "all break the gate": Case(
        BETTER, options={"gates": ["mae<0.1"]}, action="none", model=None, decision="fail"
    ),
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
    decision_differs = case.decision != OUTCOME_IF_FOLLOWED[case.action]

    reply = client.post(f"/{route}", json=request).json()
    sentence = reply["recommendation"].pop("message")
    expected = {"action": case.action}
    if case.model:
        expected["model"] = case.model
    assert reply["recommendation"] == expected
    assert reply["decision"]["outcome"] == case.decision
    assert any(map(str.isdigit, sentence))
    assert ". " not in sentence
    assert sentence.startswith(opening)

    path = tmp_path / "request.json"
    path.write_text(json.dumps(request))
    done = run_cli(route, path, "--output", tmp_path / "summary.md")
    assert done.stdout.splitlines()[0] == sentence
    assert done.returncode == (0 if case.decision == "pass" else 1)
    assert ("--decide recommendation" in done.stdout) == decision_differs

    markdown = (tmp_path / "summary.md").read_text()
    assert markdown.splitlines()[0].replace("`", "'") == f"## {DOTS[tone]} {sentence}"
    assert ("decide=recommendation" in markdown) == decision_differs

    if route == "compare":
        page = Page(client.post("/report", json=request).text)
        assert page.headline == (sentence, tone)
        assert ("decide=recommendation" in page["summary"].text) == decision_differs

    followed = client.post(f"/{route}", json=request | {"decide": "recommendation"}).json()
    assert followed["decision"]["outcome"] == OUTCOME_IF_FOLLOWED[case.action]
    assert followed["decision"]["reasons"][0] == {"code": "recommendation", "message": sentence}


def test_each_model_has_its_own_outcome():
    request = paired({"old": 1, "a": 0.7, "b": 2, "c": 1.01})

    def outcomes(**options):
        reply = regscore.compare(**request, margin=0.01, **options)
        return [model["outcome"] for model in reply["models"]]

    assert outcomes(gates=["mae>0.6", "mae<1.005"]) == ["pass", "pass", "fail", "fail"]
    assert outcomes(gates=["mae>1.001"]) == ["fail", "fail", "fail", "undecided"]
    assert outcomes(gates=["mae>1.001"], gate_baseline=False)[0] == "pass"


def test_a_tie_is_a_reason_to_keep_but_a_canary_waits():
    request = paired({"old": 1, "a": 1.001, "b": 0.999})
    reply = regscore.compare(**request)
    assert reply["recommendation"]["action"] == "keep"
    assert reply["decision"]["outcome"] == "pass"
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
def test_decide_sets_the_exit_status(tmp_path, command):
    path = tmp_path / "request.json"
    path.write_text(json.dumps(paired(BETTER) | {"gates": ["mae<0.8"]}))
    arguments = [command, path, "--output", tmp_path / "out.json"]
    assert run_cli(*arguments).returncode == 1
    assert run_cli(*arguments, "--decide", "recommendation").returncode == 0


def test_one_model_has_no_recommendation_to_follow():
    with pytest.raises(regscore.InputError, match="decide does not apply"):
        regscore.evaluate([1], [2], decide="recommendation")
    with pytest.raises(regscore.InputError, match="decide does not apply"):
        regscore.merge([regscore.summarize([1], [2])], decide="recommendation")
