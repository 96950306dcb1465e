"""Ways in which rows or columns could go astray."""

import json

import numpy as np
import pytest

from regscore.core.errors import InputError
from regscore.readers.formats import text
from regscore.readers.parts import split_table
from regscore.readers.reading import outline_table
from tests.commands import run_cli
from tests.datasets import note_codes
from tests.tables.files import job, read, refusal, xlsx


@pytest.mark.parametrize("gap", ["", "NA", "-", "pending"])
@pytest.mark.parametrize("title", [[], [["Sales"], []], [["Model", "ridge"], ["Rows", 30], []]])
def test_rows_with_no_number_are_not_taken_for_the_header(gap, title):
    rng = np.random.default_rng(0)
    for _ in range(10):
        rows = [[f"A{at}", gap if rng.random() < 0.2 else at + 0.5] for at in range(30)]
        rows = [*title, ["order", "sold"], *rows]
        csv = "".join(",".join(map(str, row)) + "\n" for row in rows)
        assert outline_table(job(csv))["columns"] == ["order", "sold"]


def test_the_header_is_found_above_a_word_among_names_and_in_a_sheet():
    rows = [["name", "sold"], ["ann", 3], ["bob", "pending"], ["cy", None], ["di", 4], ["ed", 5]]
    assert outline_table(job(xlsx(data=rows), "xlsx"))["columns"] == ["name", "sold"]


@pytest.mark.parametrize("role", ["id", "series", "groups"])
def test_a_column_with_a_role_is_no_candidate_for_the_truth(role):
    table = read("target,observed,predicted\nvisits,1,2\n", **{role: "target"})
    assert table.column_names["y_true"] == ["observed"]


def test_a_key_is_never_the_truth_but_a_group_may_be():
    assert refusal("target,predicted\n1,2\n", id="target").code == "column_not_found"
    assert read("target,predicted\n1,2\n", groups="target").column_names["y_true"] == ["target"]


@pytest.mark.parametrize(
    ("table_format", "head", "line"),
    [("csv", "y_true,y_pred\n", "1,2\n"), ("ndjson", "", '{"y_true":1,"y_pred":2}\n')],
)
def test_a_file_may_grow_while_it_is_read_but_not_shrink(
    tmp_path, monkeypatch, table_format, head, line
):
    monkeypatch.setattr(text, "BLOCK_BYTES", 1000)
    path = tmp_path / "rows"

    def count_rows(n_later):
        """Of a file of 5,000 rows that is written anew after its first batch."""
        path.write_text(head + line * 5000)
        (part,) = split_table(job(path, table_format))
        counts = (table.n_rows for table, _ in part.pieces())
        n_first = next(counts)
        path.write_text(head + line * n_later)
        return n_first + sum(counts)

    assert count_rows(6000) == 6000
    for n_later in (0, 4999):
        with pytest.raises(InputError, match="shrank"):
            count_rows(n_later)


def test_files_that_a_rule_empties_get_one_note(tmp_path):
    for day in range(5):
        (tmp_path / f"{day}.csv").write_text(f"day,y_true,y_pred\n{day},1,2\n{day},2,2\n")
    for options in ([], ["--metrics", "median_absolute_error"]):
        run = run_cli("evaluate", tmp_path, "--where", "day=3", "--json", *options)
        reply = json.loads(run.stdout)
        assert reply["n"] == 2
        assert note_codes(reply).count("empty_file") == 1


def test_the_star_of_a_path_is_no_crossing(client):
    log = {"ts": "2026-01-05", "regions": ["north", "south"], "y": [1, 2], "p": [2, 5]}
    query = {"y_true": "y[*]", "y_pred": "p[*]", "by": "ts:month*regions[*]"}
    files = {"file": ("log.ndjson", json.dumps(log))}
    reply = client.post("/evaluate", params=query, files=files).json()
    assert {each["key"]: each["metrics"]["mae"] for each in reply["groups"]} == {
        "2026-01 * north": 1,
        "2026-01 * south": 3,
    }


def test_a_path_that_is_too_long_is_called_so():
    def log(depth):
        return '{"y_true": 1, "p": ' + '{"a": ' * depth + "2" + "}" * (depth + 1)

    assert read(log(64), "ndjson", y_pred="p" + ".a" * 64).fields["y_pred"].tolist() == [2]
    assert "64 steps" in refusal(log(65), "ndjson", y_pred="p" + ".a" * 65).detail
