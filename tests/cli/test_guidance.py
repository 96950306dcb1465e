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


def refusal_of(command, folder):
    refused = subprocess.run([warm_regscore(), *command.split()], cwd=folder, capture_output=True)
    assert refused.returncode == 2
    return refused.stderr.decode()


@pytest.mark.parametrize(
    ("command", "also"),
    [
        ("evaluate", "Give --y-pred too."),
        ("compare", "Give --models too."),
        ("evaluate --y-true a --y-pred b --groups c", "lacks 'b' for --y-pred, 'c' for --groups."),
        ("evaluate --y-pred plan_a --by c:q4 --features *", "It also lacks 'c' for --by."),
    ],
)
def test_one_refusal_names_every_column_that_is_lacking(tmp_path, command, also):
    (tmp_path / "sales.csv").write_text(SALES)
    assert also in refusal_of(f"{command} sales.csv", tmp_path)


def test_a_refusal_names_each_column_of_a_wide_table_once(tmp_path):
    names = [f"column{number}" for number in range(9)]
    (tmp_path / "wide.csv").write_text(",".join(names) + "\n" + "1,2,3,4,5,6,7,8,9\n")
    refusal = refusal_of("evaluate wide.csv", tmp_path)
    assert [refusal.count(name) for name in names] == [1] * 9


def test_a_key_that_lacks_a_part_is_offered_the_columns_that_both_tables_have(tmp_path):
    (tmp_path / "plan.csv").write_text("shop,day,sold,note\na,1,5,x\na,2,7,x\nb,1,3,y\n")
    (tmp_path / "truth.csv").write_text("day,shop,sold\n1,b,4\n2,a,9\n1,a,5\n")
    command = "evaluate plan.csv --truth truth.csv --y-true sold --y-pred sold --metrics mae"
    refusal = refusal_of(f"{command} --id shop", tmp_path)
    assert refusal.index("apart to --id") < refusal.index("--duplicates")
    offered = refusal.partition("make the key, give ")[2]
    assert offered == "--id shop --id day\n"
    assert '"mae":1.0' in shell(f"regscore {command} --json {offered}", tmp_path).replace(" ", "")


def test_a_key_is_offered_beside_a_single_column_of_numbers(tmp_path):
    (tmp_path / "plan.csv").write_text("shop,day,forecast\na,Mon,5\na,Tue,7\nb,Mon,3\n")
    (tmp_path / "truth.csv").write_text("shop,day,actual\na,Mon,4\na,Tue,9\nb,Mon,5\n")
    refusal = refusal_of("evaluate plan.csv --truth truth.csv --id day", tmp_path)
    assert refusal.endswith("give --id day --id shop\n")


def test_one_refusal_asks_for_the_columns_of_both_tables(tmp_path):
    (tmp_path / "plan.csv").write_text("id,eta\n1,5\n")
    (tmp_path / "truth.csv").write_text("id,minutes\n1,4\n")
    refusal = refusal_of("evaluate plan.csv --truth truth.csv", tmp_path)
    assert "Name the column with --y-pred." in refusal
    assert "Give --y-true too: the truth has 'id' and 'minutes'." in refusal


def test_variants_with_no_baseline_are_listed(tmp_path):
    (tmp_path / "log.csv").write_text("model,actual,predicted\nv2,1,2\nv1,2,3\n")
    refusal = refusal_of("compare log.csv --variant model", tmp_path)
    assert "--baseline is required" in refusal
    assert "'v1' and 'v2'" in refusal


def test_a_history_of_several_series_asks_for_their_column(tmp_path):
    (tmp_path / "past.csv").write_text("shop,day,actual\na,1,1\nb,1,5\na,2,2\nb,2,7\n")
    (tmp_path / "next.csv").write_text("shop,day,actual,forecast\na,3,3,4\nb,3,9,7\n")
    command = "evaluate next.csv --history past.csv --time day --metrics mase"
    assert "--series must tell" in refusal_of(command, tmp_path)
    reply = shell(f"regscore {command} --series shop --json", tmp_path)
    assert '"mase":1.0' in reply.replace(" ", "")
