"""The rollout's checks, replayed on what a real MLServer answered."""

import csv
import gzip
import json
import re
import shutil
from collections import defaultdict
from statistics import fmean

import pytest

from tests.examples.running import blocks, run, shell, text_of
from tests.serving import ROOT

PAGE = "docs/rollouts.md"
CHECK = ROOT / "examples/rollout/check.sh"
RECORDED = CHECK.with_name("recorded")


def copy_until(last_round, logs, stage, folder):
    """Copies the files that had been written by the end of a round."""
    for source, target in ((f"logs/{logs}", f"logs/{stage}"), ("labels", "labels")):
        (folder / target).mkdir(parents=True)
        for file in (RECORDED / source).iterdir():
            if int(file.name[:2]) <= last_round:
                shutil.copy(file, folder / target)


def lines_of_each_file(folder):
    for file in sorted(folder.iterdir()):
        yield gzip.decompress(file.read_bytes()).decode().splitlines()


def truth_by_order(folder):
    labels = []
    for lines in lines_of_each_file(folder / "labels"):
        labels += csv.DictReader(lines)
    truth = {label["order"]: float(label["minutes"]) for label in labels}
    assert len(truth) < len(labels), "some labels are corrected"
    return truth


def errors_by_hand(folder, stage):
    """The absolute errors by model and labelled order, and the canary's share at each order.

    An error is None if no call for that order was answered.
    """
    truth = truth_by_order(folder)
    calls = []
    for lines in lines_of_each_file(folder / "logs" / stage):
        calls += map(json.loads, lines)
    assert {call["status"] for call in calls} == {200, 500}

    errors = defaultdict(dict)
    shares = {}
    for call in calls:
        for position, order in enumerate(call["orders"]):
            shares[order] = call["share"]
            if order not in truth:
                continue
            if call["status"] == 200:
                prediction = call["response"]["outputs"][0]["data"][position]
                errors[call["model"]][order] = abs(prediction - truth[order])
            else:
                errors[call["model"]].setdefault(order, None)
    return errors, shares


def answered(errors):
    return {order: error for order, error in errors.items() if error is not None}


def test_the_champion(tmp_path):
    copy_until(2, "champion", "champion", tmp_path)
    reply = json.loads(shell(f"sh {CHECK} champion --json", tmp_path))
    errors, orders = errors_by_hand(tmp_path, "champion")
    labelled = errors["champion"]
    scored = answered(labelled)
    mae, match_rate, answer_rate = (check["observed"] for check in reply["gates"]["checks"])
    assert mae == pytest.approx(fmean(scored.values()))
    assert match_rate == pytest.approx(len(labelled) / len(orders))
    assert answer_rate == pytest.approx(len(scored) / len(labelled))


def test_the_shadow(tmp_path):
    copy_until(4, "shadow", "shadow", tmp_path)
    reply = json.loads(shell(f"sh {CHECK} shadow --json", tmp_path))
    errors, _ = errors_by_hand(tmp_path, "shadow")
    old = answered(errors["champion"])
    new = answered(errors["candidate"])
    both = old.keys() & new.keys()
    assert reply["n"] == len(both)
    assert reply["decision"]["outcome"] == "pass"
    difference = fmean(new[order] - old[order] for order in both)
    assert reply["comparisons"][0]["difference"] == pytest.approx(difference)


@pytest.mark.parametrize(
    ("logs", "last_round", "status"),
    [("canary", 8, 75), ("canary", 12, 0), ("canary-in-miles", 8, 1)],
)
def test_the_canary(tmp_path, logs, last_round, status):
    copy_until(last_round, logs, "canary", tmp_path)
    done = run(f"sh {CHECK} canary --json", tmp_path)
    reply = json.loads(done.stdout)
    errors, shares = errors_by_hand(tmp_path, "canary")
    assert done.returncode == status
    for model in reply["models"]:
        own = answered(errors[model["name"]])
        assert model["n"] == len(own)
        assert model["metrics"]["mae"] == pytest.approx(fmean(own.values()))

    def errors_at(share, model):
        return [error for order, error in answered(errors[model]).items() if shares[order] == share]

    differences = []
    weights = []
    for share in set(shares.values()):
        old = errors_at(share, "champion")
        new = errors_at(share, "candidate")
        differences.append(fmean(new) - fmean(old))
        weights.append(len(old) * len(new) / (len(old) + len(new)))
    assert reply["comparisons"][0]["difference"] == pytest.approx(fmean(differences, weights))


def test_the_page_quotes_the_scripts_commands():
    quoted = re.findall(r"^`regscore (\w+) … (.*)`$", text_of(PAGE), re.MULTILINE)
    assert quoted == re.findall(r'exec regscore (\w+) "\$@" (.*) ;;', CHECK.read_text())
    assert len(quoted) == 3


@pytest.mark.parametrize(("last", "status"), [(0, 0), (1, 1), (2, 1)])
def test_the_argo_job_waits_while_undecided(tmp_path, last, status):
    (loop,) = re.findall(r"- (until .*)", blocks(PAGE, "yaml")[1])
    undecided_at_first = f"echo look; [ -e seen ] && exit {last}; touch seen; exit 75"
    (tmp_path / "check.sh").write_text(undecided_at_first)
    done = run(loop.replace("/check/", "").replace("sleep 300", "sleep 0"), tmp_path)
    assert (done.stdout, done.returncode) == ("look\nlook\n", status)
