"""What the command line tells someone who does not know its flags."""

import os
import pty
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.examples.running import shell
from tests.warm.program import warm_regscore

REGSCORE = Path(sys.executable).with_name("regscore")
SALES = "shop id,region,units sold,plan_a,plan_b\n" + "".join(f"{n},r{n % 2},{n},{n + 1},{n + 3}\n" for n in range(30))


def test_help_has_a_section_for_each_job_and_the_common_flags_first():
    text = shell("regscore compare --help")
    places = [
        text.index(each) for each in ("Common:", "--models COLUMN", "--json", "Forecasts:", "--cutoff", "--sheet")
    ]
    assert places == sorted(places)


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("evaluate --gate-g", "--gate-groups"),
        ("evaluate f --metrics mae,wa", "mae,wape"),
        ("merge --gate-on i", "interval"),
    ],
)
def test_the_shell_completes_flags_and_values(words, offered):
    asked = f"COMP_WORDS='regscore {words}' COMP_CWORD={len(words.split())} _REGSCORE_COMPLETE=bash_complete regscore"
    assert shell(asked) == f"plain,{offered}\n"


@pytest.mark.parametrize(
    ("arguments", "columns"),
    [
        (["evaluate"], "y_true: units sold; y_pred: plan_b"),
        (["evaluate", "--y-pred", "plan-a", "--groups", "region", "--gate-groups"], "y_pred: plan_a; groups: region"),
        (["compare"], "y_true: units sold; models: plan_a and plan_b"),
        (["compare", "--models", "plan_b,plan_a"], "y_true: units sold; models: plan_b and plan_a"),
    ],
)
def test_the_command_that_a_refusal_offers_works(tmp_path, arguments, columns):
    (tmp_path / "my sales.csv").write_text(SALES)
    refused = subprocess.run([warm_regscore(), *arguments, "my sales.csv"], cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode == 2
    assert columns in shell(refused.stderr.partition(" If 'units sold' is the truth, try: ")[2], tmp_path)


def test_a_terminal_is_shown_that_work_is_going_on(tmp_path):
    (tmp_path / "sales.csv").write_text("actual,forecast\n1,2\n")
    screen, terminal = pty.openpty()
    env = os.environ | {"TERM": "xterm"}
    subprocess.run([REGSCORE, "evaluate", "sales.csv"], cwd=tmp_path, stdout=subprocess.PIPE, stderr=terminal, env=env)
    os.close(terminal)
    shown = b""
    with os.fdopen(screen, "rb", buffering=0) as output, suppress(OSError):
        while piece := output.read(4096):
            shown += piece
    assert b"Reading" in shown
    assert b"Scoring" in shown
