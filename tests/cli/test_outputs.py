"""--output, and writes that fail."""

import json
import resource
import shutil
import stat
import subprocess

import pytest

from regscore.render.formats import TEXT_FORMATS
from regscore.render.prometheus import to_prometheus
from regscore.render.spreadsheet import to_csv
from tests.cli.running import flags_of, refusal_line
from tests.commands import run_cli, run_forked
from tests.serving import REGSCORE, ROOT
from tests.warm.program import warm_regscore

BOSTON = ROOT / "examples/boston.json"
TABLE = "actual,predicted,other\n" + "".join(f"{row / 7},{-row / 3},{row}\n" for row in range(40))


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text(TABLE)
    return tmp_path / "t.csv"


def run_with_room(size, *arguments, **options):
    """Past `size`, a write to any file is cut short and the next one fails, as on a full disk."""
    return subprocess.run(
        [REGSCORE, *map(str, arguments)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


@pytest.mark.parametrize(
    "arguments",
    [
        "evaluate t.csv t.csv --allow repeated_file --gates mae<1",
        "compare - --format csv --models other --models predicted",
        "evaluate t.csv --truth t.csv --id other",
    ],
    ids=["streamed", "standard input", "joined"],
)
def test_every_format_at_once_changes_nothing_else(table, arguments):
    def content(name):
        return table.with_name(name).read_bytes().decode()

    # The report's r2 is negative here, which gives a note that the reply must not gain.
    command, *flags = [*arguments.split(), "--metrics", "mae"]
    names = ["out.JSON", "out.html", *(f"out{each.extension}" for each in TEXT_FORMATS)]
    plain = run_cli(command, *flags, "--json", stdin=TABLE, max_body_bytes=1)
    outputs = flags_of({"output": names})
    done = run_cli(command, *flags, "--json", *outputs, stdin=TABLE, max_body_bytes=1)
    assert done.returncode == plain.returncode
    assert done.stdout == plain.stdout

    reply = json.loads(plain.stdout)
    assert content("out.JSON") == plain.stdout
    assert content("out.csv") == to_csv(reply)
    assert content("out.prom") == to_prometheus(reply)

    run_cli("report", *flags, "-o", "page", "-o", "same.md", stdin=TABLE)
    assert content("page") == content("out.html")
    assert content("same.md") == content("out.md")


def test_a_merge_is_written_through_a_link_and_keeps_the_files_mode(table):
    day = table.with_name("day.json")
    day.write_text(run_cli("summarize", table).stdout)
    target = table.with_name("target")
    target.touch(0o600)
    link = table.with_name("week.json")
    link.symlink_to(target)
    assert run_cli("merge", day, day, "--allow=repeated_summary", "-o", link).returncode == 0
    assert json.loads(target.read_text())["n"] == 80
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


@pytest.mark.parametrize("name", ["-", "/dev/stdout"])
def test_a_report_can_go_to_standard_output(table, name):
    assert run_forked("report", table, "-o", name).stdout.rstrip().endswith("</html>")
    assert list(table.parent.iterdir()) == [table]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("evaluate t.csv -o out.txt", ".prom or .html"),
        ("evaluate t.csv -o absent/out.csv", "folder"),
        ("evaluate t.csv -o out.html --scheduler local", "needs the rows"),
        ("merge t.csv -o out.html", "needs the rows"),
        ("evaluate t.csv -o out.md -o ./t.csv", "overwritten"),
        ("evaluate - --truth t.csv --id other -o t.csv", "overwritten"),
        ("report - --format csv -o t.csv", "overwritten"),
    ],
)
def test_a_bad_output_is_refused_before_the_work(table, arguments, words):
    # The work itself would be refused for this gate.
    command = [warm_regscore(), *arguments.split(), "--gates", "unknown<1"]
    with table.open() as stdin:
        done = subprocess.run(command, stdin=stdin, capture_output=True, text=True)
    assert words in refusal_line(done)
    assert list(table.parent.iterdir()) == [table]
    assert table.read_text() == TABLE


def test_a_failed_write_keeps_every_earlier_file(table):
    earlier = [shutil.copy(table, name) for name in ("small.md", "large.json")]
    flags = ["--metrics", "all", "--groups", "other", *(f"--output={name}" for name in earlier)]
    done = run_with_room(8000, "evaluate", table, *flags, stdout=subprocess.PIPE)
    assert done.returncode == 2
    assert done.stderr == "regscore: large.json: File too large.\n"
    assert [each.read_text() for each in table.parent.iterdir()] == [TABLE] * 3


@pytest.mark.parametrize("unbuffered", ["1", ""])
def test_standard_output_that_is_cut_short_is_an_error(tmp_path, monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    with (tmp_path / "summary.json").open("w") as stdout:
        done = run_with_room(100, "summarize", BOSTON, stdout=stdout)
    assert done.returncode == 2
    assert done.stderr == "regscore: Standard output: File too large.\n"
