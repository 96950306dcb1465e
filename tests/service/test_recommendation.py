"""Which model should ship: each action, for each kind of comparison, through every renderer."""

import json

import numpy as np
import pytest

import regscore
from tests.commands import run_cli
from tests.report.pages import Page

N = 4_000
TONES = {"switch": "good", "wait": "caution", "keep": "neutral", "none": "bad"}
DOTS = {"good": "🟢", "caution": "🟡", "neutral": "🔵", "bad": "🔴"}
FOLLOWING = {"switch": "pass", "wait": "undecided", "keep": "fail", "none": "fail"}

# Each model's MAE, of which `old` is the baseline's; the options; and the action, its model and the released decision.
CASES = {
    "better": ({"old": 1, "new": 0.7}, {}, "switch", "new", "pass"),
    "better, while the old one breaks the gate": (
        {"old": 1, "new": 0.7},
        {"gates": ["mae<0.8"]},
        "switch",
        "new",
        "fail",
    ),
    "within the margin": ({"old": 1, "new": 1.01}, {"margin": 0.2}, "switch", "new", "pass"),
    "the best of those that pass": ({"old": 1, "a": 0.8, "b": 0.6, "c": 1.5}, {}, "switch", "b", "fail"),
    "the margin is not proven": ({"old": 1, "new": 1.01}, {"margin": 0.01}, "wait", "old", "undecided"),
    "too few rows for the gate": ({"old": 1, "new": 0.7}, {"gates": ["n>=9999"]}, "wait", "old", "undecided"),
    "one is worse, and one is open": ({"old": 1, "a": 2, "b": 1.01}, {"margin": 0.01}, "wait", "old", "fail"),
    "worse": ({"old": 1, "new": 1.4}, {}, "keep", "old", "fail"),
    "better, but past a gate": ({"old": 1, "new": 0.7}, {"gates": ["mae>0.9"]}, "keep", "old", "fail"),
    "only the baseline is let off": (
        {"old": 1, "new": 0.7},
        {"gates": ["mae<0.1"], "gate_baseline": False},
        "keep",
        "old",
        "fail",
    ),
    "all break the gate": ({"old": 1, "new": 0.7}, {"gates": ["mae<0.1"]}, "none", None, "fail"),
}


def paired(sizes):
    random = np.random.default_rng(0)
    y_true = random.normal(50, 10, N)
    errors = {name: random.normal(size=N) for name in sizes}
    models = {
        name: (y_true + size * errors[name] / np.abs(errors[name]).mean()).tolist() for name, size in sizes.items()
    }
    return {"y_true": y_true.tolist(), "models": models, "baseline": "old", "metrics": ["mae"]}


def as_canary(request):
    models = request.pop("models")
    variant = [name for name in models for _ in range(N)]
    y_pred = [value for values in models.values() for value in values]
    return request | {"y_true": request["y_true"] * len(models), "y_pred": y_pred, "variant": variant}


def as_merge(request):
    def part(rows):
        models = {name: values[rows] for name, values in request["models"].items()}
        return regscore.summarize(
            request["y_true"][rows], models=models, baseline="old", metrics=["mae"], confidence=0.95
        )

    return {"summaries": [part(slice(N // 2)), part(slice(N // 2, N))]}


@pytest.mark.parametrize(("kind", "route"), [(dict, "compare"), (as_canary, "compare"), (as_merge, "merge")])
@pytest.mark.parametrize("case", CASES)
def test_every_renderer_gives_the_same_headline(client, tmp_path, case, kind, route):
    sizes, options, action, model, decision = CASES[case]
    request = kind(paired(sizes)) | options | {"resamples": 200}
    reply = client.post(f"/{route}", json=request).json()
    sentence = reply["recommendation"].pop("message")
    assert reply["recommendation"] == {"action": action, **({"model": model} if model else {})}
    assert reply["decision"]["outcome"] == decision
    assert any(map(str.isdigit, sentence))
    assert ". " not in sentence
    words = {"switch": "Promote", "keep": "Roll back"} if kind is as_canary else {"switch": "Switch", "keep": "Keep"}
    assert sentence.startswith((words | {"wait": "Wait", "none": "Ship none"})[action])

    (path := tmp_path / "request.json").write_text(json.dumps(request))
    done = run_cli(route, path, "--output", tmp_path / "summary.md")
    tone = "bad" if kind is as_canary and action == "keep" else TONES[action]
    markdown = (tmp_path / "summary.md").read_text()
    assert (done.stdout.splitlines()[0], done.returncode) == (sentence, int(decision != "pass"))
    assert markdown.splitlines()[0].replace("`", "'") == f"## {DOTS[tone]} {sentence}"
    differs = decision != FOLLOWING[action]
    assert ("--decide recommendation" in done.stdout, "decide=recommendation" in markdown) == (differs, differs)
    if route == "compare":
        page = Page(client.post("/report", json=request).text)
        assert page.headline == (sentence, tone)
        assert ("decide=recommendation" in page["summary"].text) == differs

    followed = client.post(f"/{route}", json=request | {"decide": "recommendation"}).json()["decision"]
    assert followed["outcome"] == FOLLOWING[action]
    assert followed["reasons"][0] == {"code": "recommendation", "message": sentence}


def test_each_model_has_its_own_outcome():
    request = paired({"old": 1, "a": 0.7, "b": 2, "c": 1.01}) | {"margin": 0.01, "gates": ["mae>0.6", "mae<1.005"]}
    assert [each["outcome"] for each in regscore.compare(**request)["models"]] == ["pass", "pass", "fail", "fail"]
    request["gates"] = ["mae>1.001"]
    assert [each["outcome"] for each in regscore.compare(**request)["models"]] == ["fail", "fail", "fail", "undecided"]
    assert regscore.compare(**request, gate_baseline=False)["models"][0]["outcome"] == "pass"


def test_a_tie_is_a_reason_to_keep_but_a_canary_waits():
    request = paired({"old": 1, "a": 1.001, "b": 0.999})
    reply = regscore.compare(**request)
    assert (reply["recommendation"]["action"], reply["decision"]["outcome"]) == ("keep", "pass")
    assert reply["ranking"] == [{"model": name, "tied_for_best": True} for name in ("b", "old", "a")]
    assert regscore.compare(**as_canary(request))["recommendation"]["action"] == "wait"


def test_a_tied_model_replaces_a_baseline_that_breaks_a_gate():
    message = regscore.compare(**paired({"old": 1.001, "new": 0.999}), gates=["mae<1"])["recommendation"]["message"]
    assert message == (
        "Switch to 'new': 'old' fails the gate 'mae<1', with MAE 1.001, "
        "and 'new' passes the gate 'mae<1', with MAE 0.999."
    )


@pytest.mark.parametrize("command", ["compare", "report"])
def test_decide_sets_the_exit_status(tmp_path, command):
    (path := tmp_path / "request.json").write_text(json.dumps(paired({"old": 1, "new": 0.7}) | {"gates": ["mae<0.8"]}))
    flags = [command, path, "--output", tmp_path / "out.json"]
    assert [run_cli(*flags).returncode, run_cli(*flags, "--decide", "recommendation").returncode] == [1, 0]


def test_one_model_has_no_recommendation_to_follow():
    for call in (
        lambda **given: regscore.evaluate([1], [2], **given),
        lambda **given: regscore.merge([regscore.summarize([1], [2])], **given),
    ):
        with pytest.raises(regscore.InputError, match="decide does not apply"):
            call(decide="recommendation")
