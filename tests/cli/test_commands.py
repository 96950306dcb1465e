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
from tests.commands import run_cli, run_script
from tests.datasets import assert_alike, regression
from tests.serving import REGSCORE, ROOT, free_port

BOSTON = ROOT / "examples/boston.json"


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    data = regression(200)
    y, miss = data["y_true"], data["y_pred"] - data["y_true"]
    models = {"forecast": y + miss, "sharper": y + miss / 2, "blunter": y + miss * 1.01}
    path = tmp_path_factory.mktemp("cli") / "week.csv"
    pl.DataFrame({"actual": y, **models, "region": ["north", "[bold]\x1b[31m南"] * 100}).write_csv(path)
    return path


@pytest.mark.parametrize(
    ("command", "query"),
    [
        ("evaluate", {"groups": "region", "metrics": "mae,spearman", "confidence": 0.9, "gates": "mae<9"}),
        ("compare", {"models": ["forecast", "sharper"], "margin": 0.1, "seed": 3}),
        ("summarize", {"groups": "region", "y_pred": "sharper"}),
    ],
)
def test_json_equals_the_http_reply(client, table, command, query):
    listed = {name: value if isinstance(value, list) else [value] for name, value in query.items()}
    flags = [f"--{name.replace('_', '-')}={value}" for name, values in listed.items() for value in values]
    done = run_cli(command, table, *flags, "--json")
    expected = client.post(f"/{command}", params=query, files={"file": (table.name, table.read_bytes())})
    assert (done.returncode, done.stderr, json.loads(done.stdout)) == (0, "", expected.json())


def test_the_table_for_people_shows_everything_and_keeps_users_text_inert(table):
    done = run_cli(
        "evaluate", table, "--groups", "region", "--confidence", 0.95, "--metrics", "mae,max_error,adjusted_r2@500"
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
    from_json = run_cli(
        "evaluate", "-", "--metrics", "mae", "--json", stdin='{"y_true":[1],"y_pred":[3],"metrics":["r2"]}'
    )
    flags = ["--format", "csv", "--header", "false", "--y-true", 1, "--y-pred", 2]
    from_csv = run_cli("evaluate", "-", *flags, "--metrics", "mae", "--json", stdin="1,3\n")
    assert json.loads(from_json.stdout)["metrics"] == json.loads(from_csv.stdout)["metrics"] == {"mae": 2}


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
        ("compare --models forecast --models sharper --gates mae<0.1", 1, "Ship none of the models"),
        ("compare --models forecast --models sharper --metrics all", 0, "Decision: pass"),
        ("compare --models forecast --models sharper --gates mae<2 --no-gate-baseline", 0, "Decision: pass"),
        ("compare --models forecast --models sharper --gates mae<2 --gate-baseline false", 0, "Decision: pass"),
        ("evaluate --gates n>=999", 1, "Decision: undecided"),
        ("evaluate --gates n>=999 --undecided-status 75", 75, "with 200 rows"),
        ("evaluate --gates n>=999 --gates mae<1 --undecided-status 0", 1, "Decision: fail"),
    ],
)
def test_the_exit_status_can_gate_a_pipeline(table, arguments, status, words):
    done = run_cli(*arguments.split(), table)
    assert (done.returncode, done.stderr) == (status, "")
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
        (["evaluate", ROOT / "tests/tables/samples/clean.csv", "--clusters", "a", "--clusters", "b"], "given 2 times"),
        (["evaluate", BOSTON, "--format", "csv", "--format", "json"], "given 2 times"),
        (["serve", "--port", "eighty"], "--port is not valid"),
    ],
)
def test_bad_input_is_one_clear_line_and_status_2(arguments, words):
    done = run_cli(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert words in done.stderr


def test_an_unknown_column_is_answered_with_the_files_own(table):
    assert "'sharper'" in run_cli("evaluate", table, "--y-pred", "model").stderr


@pytest.mark.parametrize(
    "setting", [{"workers": 0}, {"max_body_bytes": "lots"}, {"api_key": ""}, {"body_timeout": "nan"}]
)
def test_a_bad_setting_stops_the_start(setting):
    done = run_cli("serve", port=free_port(), **setting)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert f"REGSCORE_{next(iter(setting)).upper()}" in done.stderr


def test_summaries_merge_and_merges_merge_again(tmp_path):
    day, week = tmp_path / "day.json", tmp_path / "week.json"
    day.write_text(run_cli("summarize", BOSTON).stdout)
    week.write_text(run_cli("merge", day, day, "--json").stdout)
    done = run_cli("merge", week, day, "--gates", "r2>0.9", "--json")
    reply = json.loads(done.stdout)
    assert (done.returncode, reply["n"]) == (1, 3 * 152)
    assert_alike(reply["metrics"], json.loads(run_cli("evaluate", BOSTON, "--json").stdout)["metrics"])


def test_the_catalog(client):
    assert json.loads(run_cli("catalog", "--json").stdout) == client.get("/catalog").json()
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
    own = {"files", "file_format", "as_json", "json", "scheduler", "outputs", "undecided_status"}
    own |= {"truth", "history", "reference"}
    assert {flag.name.removeprefix("no_") for flag in command.params} - own == set(names)
    assert f"regscore {command.name} " in command.help


def test_help_imports_nothing_heavy():
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from regscore.cli import main; main()"
    printed = subprocess.run(
        [sys.executable, "-c", script, "evaluate", "--help"], capture_output=True, text=True
    ).stdout
    assert "Examples:" in printed
    assert not {"polars", "pyarrow", "fastapi", "matplotlib", "distributed"} & set(printed.split())


@pytest.mark.parametrize(("rule", "status"), [("r2>0", 0), ("r2>1", 1)])
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_reader_that_leaves_early_changes_no_exit_status(rule, status, flags):
    command = [REGSCORE, "evaluate", BOSTON, "--gates", rule, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", status)


def test_text_outside_the_terminals_encoding_is_escaped(table, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    done = run_script("evaluate", table, "--groups", "region")
    assert done.returncode == 0
    assert "\\u5357" in done.stdout


def test_a_narrow_terminal_gets_every_digit(table, monkeypatch):
    flags = ["evaluate", table, "--groups", "region", "--confidence", 0.95]
    numbers = sorted(re.findall(r"\d+\.\d+", run_cli(*flags).stdout))
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": "80"}.items():
        monkeypatch.setenv(name, value)
    shown = re.sub(r"\x1b\[[\d;]*m", "", run_cli(*flags).stdout)
    assert max(len(line) for line in shown.splitlines() if "  " in line) <= 80  # the terminal wraps sentences itself
    assert sorted(re.findall(r"\d+\.\d+", shown)) == numbers


def test_a_port_in_use_is_one_clear_line(server):
    done = run_cli("serve", port=server.port)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "--port" in done.stderr
