"""The installed `regscore` command, as a process."""

import json
import re
import subprocess
import sys

import polars as pl
import pytest

from regscore.cli import commands
from regscore.schemas.parameters import parameters_of
from regscore.schemas.requests import Route
from regscore.settings import Settings
from tests.cli.running import flags_of, refusal_line, reply_of
from tests.commands import run_cli, run_script
from tests.datasets import assert_alike, regression
from tests.serving import REGSCORE, ROOT, free_port

BOSTON = ROOT / "examples/boston.json"


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    data = regression(200)
    y_true = data["y_true"]
    miss = data["y_pred"] - y_true
    columns = {
        "actual": y_true,
        "forecast": y_true + miss,
        "sharper": y_true + miss / 2,
        "blunter": y_true + miss * 1.01,
        "region": ["north", "[bold]\x1b[31m南"] * 100,
    }
    path = tmp_path_factory.mktemp("cli") / "week.csv"
    pl.DataFrame(columns).write_csv(path)
    return path


@pytest.mark.parametrize(
    ("command", "query"),
    [
        (
            "evaluate",
            {"groups": "region", "metrics": "mae,spearman", "confidence": 0.9, "gates": "mae<9"},
        ),
        ("compare", {"models": ["forecast", "sharper"], "margin": 0.1, "seed": 3}),
        ("summarize", {"groups": "region", "y_pred": "sharper"}),
    ],
)
def test_json_equals_the_http_reply(client, table, command, query):
    done = run_cli(command, table, *flags_of(query), "--json")
    files = {"file": (table.name, table.read_bytes())}
    assert done.returncode == 0
    assert done.stderr == ""
    assert json.loads(done.stdout) == client.post(f"/{command}", params=query, files=files).json()


def test_the_table_for_people_shows_everything_and_keeps_users_text_inert(table):
    done = run_cli(
        "evaluate",
        table,
        "--groups",
        "region",
        "--confidence",
        0.95,
        "--metrics",
        "mae,max_error,adjusted_r2@500",
    )
    for words in (
        "200 rows scored",
        "y_true: actual",
        "[bold]\\x1b[31m南",
        "undefined",
        "predictors",
        "- No interval",
    ):
        assert words in done.stdout
    assert re.search(r"MAE +2\.\d+ \(2\.\d+ to 2\.\d+\)", done.stdout)
    assert "\x1b" not in done.stdout


def test_standard_input_is_json_unless_told_and_flags_override_a_request():
    request = '{"y_true":[1],"y_pred":[3],"metrics":["r2"]}'
    from_json = reply_of("evaluate", "-", "--metrics", "mae", stdin=request)
    flags = ["--format", "csv", "--header", "false", "--y-true", 1, "--y-pred", 2]
    from_csv = reply_of("evaluate", "-", *flags, "--metrics", "mae", stdin="1,3\n")
    assert from_json["metrics"] == from_csv["metrics"] == {"mae": 2}


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("evaluate --gates r2>0.5", 0, "passes the gate"),
        ("evaluate --gates r2>0.5 --gates mae<0.1", 1, "fails the gate 'mae<0.1'"),
        ("compare --models forecast --models sharper --groups region", 0, "better"),
        ("compare --models forecast --models blunter", 1, "worse"),
        ("compare --models forecast --models blunter --margin 0.05", 0, "yes"),
        ("compare --models forecast --models blunter --margin 0.001", 1, "no"),
        ("compare --models forecast --models sharper --metrics max_error", 1, "undefined"),
        (
            "compare --models forecast --models sharper --gates mae<0.1",
            1,
            "Ship none of the models",
        ),
        ("compare --models forecast --models sharper --metrics all", 0, "Switch to 'sharper'"),
        ("compare --models forecast --models sharper --gates mae<2", 0, "Switch to 'sharper'"),
        ("evaluate --gates n>=999", 1, "Decision: undecided"),
        ("evaluate --gates n>=999 --undecided-status 75", 75, "with 200 rows"),
        ("evaluate --gates n>=999 --gates mae<1 --undecided-status 0", 1, "Decision: fail"),
    ],
)
def test_the_exit_status_can_gate_a_pipeline(table, arguments, status, words):
    done = run_cli(*arguments.split(), table)
    assert done.returncode == status
    assert done.stderr == ""
    assert words in done.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["evaluate", "absent.csv"], "absent.csv"),
        (["evaluate", ROOT / "README.md"], ".parquet"),
        (["evaluate", BOSTON, "--metrics", "rsme"], "Did you mean 'rmse'?"),
        (["evaluate", BOSTON, "--metric", "mae"], "--metrics"),
        (["evaluate", BOSTON, "--y-true", "actual"], "applies to a table"),
        (["evaluate", BOSTON, BOSTON], "Only table files"),
        (["merge", BOSTON], "boston.json: summaries[0] is not a summary"),
        (["report", BOSTON, "--output", BOSTON], "overwritten"),
        (["evaluate", BOSTON, "--seed", "1", "--seed", "2"], "given 2 times"),
        (
            [
                "evaluate",
                ROOT / "tests/tables/samples/clean.csv",
                "--clusters",
                "a",
                "--clusters",
                "b",
            ],
            "given 2 times",
        ),
        (["evaluate", BOSTON, "--format", "csv", "--format", "json"], "given 2 times"),
        (["serve", "--port", "eighty"], "--port is not valid"),
    ],
)
def test_bad_input_is_one_clear_line_and_status_2(arguments, words):
    assert words in refusal_line(run_cli(*arguments))


def test_an_unknown_column_is_answered_with_the_files_own(table):
    assert "'sharper'" in run_cli("evaluate", table, "--y-pred", "model").stderr


@pytest.mark.parametrize(
    ("name", "value"),
    [("workers", 0), ("max_body_bytes", "lots"), ("api_key", ""), ("body_timeout", "nan")],
)
def test_a_bad_setting_stops_the_start(name, value):
    done = run_cli("serve", port=free_port(), **{name: value})
    assert f"REGSCORE_{name.upper()}" in refusal_line(done)


def test_summaries_merge_and_merges_merge_again(tmp_path):
    day = tmp_path / "day.json"
    day.write_text(run_cli("summarize", BOSTON).stdout)
    week = tmp_path / "week.json"
    week.write_text(run_cli("merge", day, day, "--allow=repeated_summary", "--json").stdout)

    done = run_cli("merge", week, day, "--gates", "r2>0.9", "--json")
    reply = json.loads(done.stdout)
    assert done.returncode == 1
    assert reply["n"] == 3 * 152
    assert_alike(reply["metrics"], reply_of("evaluate", BOSTON)["metrics"])


def test_the_catalog(client):
    assert reply_of("catalog") == client.get("/catalog").json()
    assert "pinball@q" in run_cli("catalog").stdout


@pytest.mark.parametrize(
    ("command", "names"),
    [
        (commands.evaluate, parameters_of(Route.evaluate)),
        (commands.compare, parameters_of(Route.compare)),
        (commands.report, parameters_of(Route.evaluate, Route.compare)),
        (commands.summarize, parameters_of(Route.summarize)),
        (commands.merge, parameters_of(Route.merge)),
        (commands.serve, Settings.model_fields.keys() - {"api_key", "previous_api_key"}),
    ],
)
def test_each_option_and_setting_is_a_flag_and_each_command_has_an_example(command, names):
    of_input = {"files", "file_format", "truth", "history", "reference", "scheduler"}
    of_output = {"as_json", "json", "outputs", "undecided_status"}
    flags = {flag.name.removeprefix("no_") for flag in command.params}
    assert flags - of_input - of_output == set(names)
    assert f"regscore {command.name} " in command.help


LISTING_MODULES_AT_EXIT = """
import atexit, sys
atexit.register(lambda: print(*sys.modules))
from regscore.cli import main
main()
"""


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-c", LISTING_MODULES_AT_EXIT, "evaluate", "--help"]
    printed = subprocess.check_output(command, text=True)
    assert "Examples:" in printed
    assert not {"polars", "pyarrow", "fastapi", "matplotlib", "distributed"} & set(printed.split())


@pytest.mark.parametrize(("rule", "status"), [("r2>0", 0), ("r2>1", 1)])
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_reader_that_leaves_early_changes_no_exit_status(rule, status, flags):
    command = [REGSCORE, "evaluate", BOSTON, "--gates", rule, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() == status


def test_text_outside_the_terminals_encoding_is_escaped(table, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = run_script("evaluate", table, "--groups", "region")
    assert done.returncode == 0
    assert "\\u5357" in done.stdout


def test_a_narrow_terminal_gets_every_digit(table, monkeypatch):
    def numbers_in(text):
        return sorted(re.findall(r"\d+\.\d+", text))

    arguments = ["evaluate", table, "--groups", "region", "--confidence", 0.95]
    plain = run_cli(*arguments).stdout
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "80")
    colour_codes = r"\x1b\[[\d;]*m"
    narrow = re.sub(colour_codes, "", run_cli(*arguments).stdout)
    # The terminal wraps sentences itself.
    table_lines = [line for line in narrow.splitlines() if "  " in line]
    assert max(map(len, table_lines)) <= 80
    assert numbers_in(narrow) == numbers_in(plain)


def test_a_port_in_use_is_one_clear_line(server):
    assert "--port" in refusal_line(run_cli("serve", port=server.port))
