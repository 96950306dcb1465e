"""A large local file is read in parts and batches, which together hold the whole table."""

import pickle

import numpy as np
import pyarrow as pa
import pytest

from regscore.core.errors import InputError
from regscore.readers.formats import parquet as parquet_reader
from regscore.readers.formats import text, typed_columns
from regscore.readers.parts import split_table
from regscore.schemas.limits import NO_LIMITS
from tests.tables.files import CLEAN, FORMATS, job, keys_of, note_codes, parquet, read, written

RNG = np.random.default_rng(0)
COLUMNS = {
    "y_true": RNG.normal(size=500),
    "y_pred": RNG.normal(size=500),
    "g": RNG.choice(["a", "b", "007"], 500),
}


@pytest.fixture
def split(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 4000)
    monkeypatch.setattr(typed_columns, "BATCH_ROWS", 64)
    monkeypatch.setattr(parquet_reader, "PART_ROWS", 200)

    def parts_of(source, table_format, **options):
        path = tmp_path / "table[1]*"  # a name that a library could take for a pattern
        path.write_bytes(source)
        return split_table(job(path, table_format, NO_LIMITS, **options))

    return parts_of


def tables_of(parts):
    """Each part is pickled, as on its way to a worker."""
    tables = []
    for part in parts:
        tables += [table for table, _ in pickle.loads(pickle.dumps(part)).pieces()]
    return tables


def source_in(table_format, row_group_size):
    if table_format == "parquet":
        return parquet(COLUMNS, row_group_size=row_group_size)
    return written(COLUMNS, table_format)


@pytest.mark.parametrize("table_format", FORMATS)
def test_the_parts_hold_the_rows_of_the_whole(table_format, split):
    source = source_in(table_format, row_group_size=90)
    whole = read(source, table_format, groups="g")
    parts = split(source, table_format, groups="g")
    tables = tables_of(parts)
    assert len(parts) == (3 if table_format == "parquet" else 1)
    assert len(tables) > 1 or table_format in ("xlsx", "json")
    assert sum(part.rough_bytes for part in parts) == pytest.approx(len(source))

    predictions = np.concatenate([table.fields["y_pred"] for table in tables])
    labels = np.concatenate([keys_of(table.fields["groups"]["g"]) for table in tables])
    np.testing.assert_array_equal(predictions, whole.fields["y_pred"])
    np.testing.assert_array_equal(labels, COLUMNS["g"])
    assert tables[-1].places.cell("y_true", tables[-1].n_rows - 1, None) == whole.places.cell(
        "y_true", 499, None
    )


@pytest.mark.parametrize("table_format", ["csv", "parquet", "arrow", "xlsx"])
def test_a_shard_may_have_no_rows(table_format, split):
    source = written(pa.table(COLUMNS)[:0], table_format)
    assert [table.n_rows for table in tables_of(split(source, table_format, groups="g"))] == [0]


def test_a_refusal_names_the_row_of_the_whole_file(split):
    source = parquet(COLUMNS | {"y_pred": ["1"] * 450 + ["high"] * 50}, row_group_size=90)
    with pytest.raises(InputError, match="row 451 ") as caught:
        list(split(source, "parquet")[-1].pieces())
    assert caught.value.index == 450


def test_a_totals_row_is_left_out_of_the_parts(split):
    (table,) = tables_of(split(f"{CLEAN}Total,4256,4303.5\n".encode(), "csv"))
    assert (table.n_rows, note_codes(table)) == (5, ["totals_row_skipped"])


def test_a_file_that_is_not_there_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot be opened"):
        split_table(job(tmp_path / "absent.csv", limits=NO_LIMITS))


@pytest.mark.parametrize("table_format", ["csv", "tsv", "ndjson", "parquet"])
def test_progress_follows_the_rows_of_a_part(table_format, split):
    source = source_in(table_format, row_group_size=50)
    for part in split(source, table_format):
        tables, progress = zip(*part.pieces(), strict=True)
        rows = np.cumsum([table.n_rows for table in tables])
        assert progress == pytest.approx(rows / rows[-1], abs=0.02)
        assert progress[0] < progress[-1] == 1


@pytest.mark.parametrize(
    ("table_format", "rows"), [("arrow", 500), ("xlsx", 500), ("parquet", 0), ("csv", 0)]
)
def test_progress_is_one_where_it_is_not_known(table_format, rows, split):
    (part,) = split(written(pa.table(COLUMNS)[:rows], table_format), table_format)
    assert {progress for _, progress in part.pieces()} == {1}
