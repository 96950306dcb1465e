"""The rollout's checks, replayed on what a real MLServer answered."""

import csv
import gzip
import json
import re
import shutil
from collections import defaultdict
from statistics import fmean

import pytest

from tests.examples.running import blocks, console_steps, run, shell, text_of
from tests.serving import ROOT

PAGE = "docs/rollouts.md"
CHECK = ROOT / "examples/rollout/check.sh"
RECORDED = CHECK.with_name("recorded")


def as_at(last_round, logs, stage, folder):
    """The files that had been written by the end of a round."""
    for source, target in ((f"logs/{logs}", f"logs/{stage}"), ("labels", "labels")):
        (folder / target).mkdir(parents=True)
        for file in (RECORDED / source).iterdir():
            if int(file.name[:2]) <= last_round:
                shutil.copy(file, folder / target)


def lines_in(folder):
    return [gzip.decompress(file.read_bytes()).decode().splitlines() for file in sorted(folder.iterdir())]


def errors_by_hand(folder, stage):
    """For each model and labelled order: the absolute error, or None if no call was answered; and the ramp's step."""
    labels = [row for lines in lines_in(folder / "labels") for row in csv.DictReader(lines)]
    truth = {row["order"]: float(row["minutes"]) for row in labels}
    calls = [json.loads(line) for lines in lines_in(folder / "logs" / stage) for line in lines]
    assert len(truth) < len(labels), "some labels are corrected"
    assert {call["status"] for call in calls} == {200, 500}
    errors, shares = defaultdict(dict), {}
    for call in calls:
        for at, order in enumerate(call["orders"]):
            shares[order] = call["share"]
            if order in truth and call["status"] == 200:
                errors[call["model"]][order] = abs(call["response"]["outputs"][0]["data"][at] - truth[order])
            elif order in truth:
                errors[call["model"]].setdefault(order, None)
    return errors, shares


def answered(errors):
    return {order: error for order, error in errors.items() if error is not None}


def test_the_champion(tmp_path):
    as_at(2, "champion", "champion", tmp_path)
    reply = json.loads(shell(f"sh {CHECK} champion --json", tmp_path))
    errors, orders = errors_by_hand(tmp_path, "champion")
    labelled, scored = errors["champion"], answered(errors["champion"])
    assert [check["observed"] for check in reply["gates"]["checks"]] == pytest.approx(
        [fmean(scored.values()), len(labelled) / len(orders), len(scored) / len(labelled)]
    )


def test_the_shadow(tmp_path):
    as_at(4, "shadow", "shadow", tmp_path)
    reply = json.loads(shell(f"sh {CHECK} shadow --json", tmp_path))
    errors, _ = errors_by_hand(tmp_path, "shadow")
    old, new = answered(errors["champion"]), answered(errors["candidate"])
    both = old.keys() & new.keys()
    assert (reply["n"], reply["decision"]["outcome"]) == (len(both), "pass")
    assert reply["comparisons"][0]["difference"] == pytest.approx(fmean(new[order] - old[order] for order in both))


@pytest.mark.parametrize(
    ("logs", "last_round", "status"), [("canary", 8, 75), ("canary", 12, 0), ("canary-in-miles", 8, 1)]
)
def test_the_canary(tmp_path, logs, last_round, status):
    as_at(last_round, logs, "canary", tmp_path)
    done = run(f"sh {CHECK} canary --json", tmp_path)
    reply = json.loads(done.stdout)
    errors, shares = errors_by_hand(tmp_path, "canary")
    assert done.returncode == status
    for model in reply["models"]:
        own = answered(errors[model["name"]])
        assert (model["n"], model["metrics"]["mae"]) == (len(own), pytest.approx(fmean(own.values())))

    differences, weights = [], []
    for share in set(shares.values()):
        old, new = (
            [error for order, error in answered(errors[name]).items() if shares[order] == share]
            for name in ("champion", "candidate")
        )
        differences.append(fmean(new) - fmean(old))
        weights.append(len(old) * len(new) / (len(old) + len(new)))
    assert reply["comparisons"][0]["difference"] == pytest.approx(fmean(differences, weights))


def test_the_page_shows_what_the_checks_print():
    steps = console_steps(PAGE)
    assert len(steps) == 3
    for command, printed in steps:
        assert shell(command, RECORDED).startswith(printed.removesuffix("…\n"))


def test_the_page_quotes_the_scripts_commands():
    quoted = re.findall(r"^`regscore (\w+) … (.*)`$", text_of(PAGE), re.MULTILINE)
    assert quoted == re.findall(r'exec regscore (\w+) "\$@" (.*) ;;', CHECK.read_text())
    assert len(quoted) == 3


@pytest.mark.parametrize(("last", "status"), [(0, 0), (1, 1), (2, 1)])
def test_the_argo_job_waits_while_undecided(tmp_path, last, status):
    (loop,) = re.findall(r"- (until .*)", blocks(PAGE, "yaml")[1])
    (tmp_path / "check.sh").write_text(f"echo look; [ -e seen ] && exit {last}; touch seen; exit 75")
    done = run(loop.replace("/check/", "").replace("sleep 300", "sleep 0"), tmp_path)
    assert (done.stdout, done.returncode) == ("look\nlook\n", status)
