"""What the command line tells someone who does not know its flags."""

import subprocess

import pytest

from tests.cli.running import shown_on_terminal
from tests.examples.running import shell
from tests.warm.program import warm_regscore

SALES_ROWS = [f"{n},r{n % 2},{n},{n + 1},{n + 3}\n" for n in range(30)]
SALES = "shop id,region,units sold,plan_a,plan_b\n" + "".join(SALES_ROWS)


def test_help_has_a_section_for_each_job_and_the_common_flags_first():
    text = shell("regscore compare --help")
    in_order = ["Common:", "--models COLUMN", "--json", "Forecasts:", "--cutoff", "--sheet"]
    assert sorted(in_order, key=text.index) == in_order


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("evaluate --gate-g", "--gate-groups"),
        ("evaluate f --metrics mae,wa", "mae,wape"),
        ("merge --gate-on i", "interval"),
    ],
)
def test_the_shell_completes_flags_and_values(words, offered):
    typed = f"COMP_WORDS='regscore {words}' COMP_CWORD={len(words.split())}"
    assert shell(f"{typed} _REGSCORE_COMPLETE=bash_complete regscore") == f"plain,{offered}\n"


@pytest.mark.parametrize(
    ("arguments", "columns"),
    [
        (["evaluate", "--y-pred", "planb"], "y_true: units sold; y_pred: plan_b"),
        (
            ["evaluate", "--y-pred", "plan-a", "--groups", "region", "--gate-groups"],
            "y_pred: plan_a; groups: region",
        ),
        (["compare"], "y_true: units sold; models: plan_a and plan_b"),
        (["compare", "--models", "plan_b,plan_a"], "y_true: units sold; models: plan_b and plan_a"),
    ],
)
def test_the_command_that_a_refusal_offers_works(tmp_path, arguments, columns):
    (tmp_path / "my sales.csv").write_text(SALES)
    command = [warm_regscore(), *arguments, "my sales.csv"]
    refused = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode == 2
    _, _, offered = refused.stderr.partition(" If 'units sold' is the truth, try: ")
    assert columns in shell(offered, tmp_path)


def test_a_terminal_is_shown_that_work_is_going_on(tmp_path):
    (tmp_path / "sales.csv").write_text("actual,forecast\n1,2\n")
    shown = shown_on_terminal("evaluate", tmp_path / "sales.csv")
    assert b"Reading" in shown
    assert b"Scoring" in shown
