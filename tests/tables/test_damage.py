"""Damaged and swollen files are refused, and this process lives on and prints nothing."""

import io
import random
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.readers import isolation
from regscore.readers.formats.arrow_messages import plain_stream
from regscore.readers.tables.table_format import TableFormat
from regscore.schemas.limits import MIB, NO_LIMITS, Limits
from tests.tables.files import (
    COLUMNS,
    REGIONS,
    ROWS,
    arrow,
    is_clean,
    parquet,
    read,
    refusal,
    written,
    xlsx,
)

SMALL = Limits(max_body_bytes=MIB)
WITH_DICTIONARY = COLUMNS | {"region": pa.array(REGIONS).dictionary_encode()}
SOUND = {
    **{table_format.value: (table_format, written(COLUMNS, table_format)) for table_format in TableFormat},
    "arrow file": ("arrow", arrow(WITH_DICTIONARY, 2, pa.ipc.new_file)),
    "arrow views": ("arrow", arrow(COLUMNS | {"region": pa.array([r * 4 for r in REGIONS], pa.string_view())})),
    "arrow zstd": ("arrow", arrow(WITH_DICTIONARY, compression="zstd")),
}


@pytest.mark.parametrize(("table_format", "sound"), SOUND.values(), ids=SOUND)
def test_flipped_bytes_give_a_table_or_a_refusal(table_format, sound, capfd):
    rng, refused = random.Random(0), 0
    for _ in range(40):
        damaged = bytearray(sound)
        for _ in range(3):
            damaged[rng.randrange(len(sound))] = rng.randrange(256)
        try:
            read(bytes(damaged), table_format, groups="region")
        except InputError:
            refused += 1
    assert refused > 10
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["parquet", "xlsx", "arrow", "arrow file", "arrow zstd"])
@pytest.mark.parametrize("lost", [1, 8, 200])
def test_a_cut_off_file_is_refused(name, lost):
    table_format, sound = SOUND[name]
    assert ErrorCode(refusal(sound[:-lost], table_format).code).status == 400


def test_two_arrow_streams_end_to_end_are_not_read_as_one():
    assert refusal(arrow(COLUMNS) * 2, "arrow").code == "damaged_file"


@pytest.mark.parametrize("offsets", [[0, 5, 10, 15, 20, 2**30], [0, 2**30, 10, 15, 20, 25], [0, -5, 10, 15, 20, 25]])
def test_arrow_with_bad_offsets_is_refused(offsets):
    damaged = arrow(COLUMNS).replace(np.arange(0, 30, 5, np.int32).tobytes(), np.array(offsets, np.int32).tobytes())
    assert refusal(damaged, "arrow", groups="region").code == "damaged_file"


@pytest.mark.parametrize("claimed", [b"\x16\x08", b"\x16\x0c"], ids=["fewer", "more"])
@pytest.mark.parametrize("before", [b"\x19\x1c", b"\x26"], ids=["in the total", "in the row group too"])
def test_a_parquet_footer_that_miscounts_the_rows_is_refused(claimed, before):
    sound = parquet(COLUMNS)
    footer = len(sound) - 8 - int.from_bytes(sound[-8:-4], "little")
    # Thrift writes a count of 5 as 16 0a; the byte after it tells which count it is.
    lying = sound[footer:].replace(b"\x16\x0a\x19\x1c", claimed + b"\x19\x1c")
    damaged = sound[:footer] + lying.replace(b"\x16\x0a" + before, claimed + before)
    assert pq.read_metadata(io.BytesIO(damaged)).num_rows != 5
    assert refusal(damaged, "parquet").code == "damaged_file"


def rezipped(source, old, new):
    with zipfile.ZipFile(io.BytesIO(source)) as book, zipfile.ZipFile(sink := io.BytesIO(), "w") as copy:
        for name in book.namelist():
            copy.writestr(name, book.read(name).replace(old, new), zipfile.ZIP_DEFLATED)
    return sink.getvalue()


def zeros():
    return {"y_true": np.zeros(10**6), "y_pred": np.zeros(10**6)}


def one_long_label(rows=20_000):
    labels = pa.DictionaryArray.from_arrays(np.zeros(rows, np.int8), ["x" * 400_000])
    return {"y_true": np.zeros(rows), "y_pred": np.zeros(rows), "region": labels}


SWOLLEN = {
    "parquet of zeros": ("parquet", lambda: parquet(zeros() | {"region": np.zeros(10**6)})),
    "arrow of zeros": ("arrow", lambda: arrow(zeros() | {"region": np.zeros(10**6)}, compression="zstd")),
    "arrow of nulls": ("arrow", lambda: arrow(dict.fromkeys(COLUMNS, pa.nulls(2**31 - 1)))),
    "parquet dictionary": ("parquet", lambda: parquet(one_long_label(), store_schema=False)),
    "arrow dictionary": ("arrow", lambda: arrow(one_long_label())),
    "padded sheet": ("xlsx", lambda: rezipped(xlsx(data=ROWS), b"<sheetData>", b"<sheetData>" + b" " * 2 * MIB)),
    "cell at XFD1048576": ("xlsx", lambda: rezipped(xlsx(data=ROWS), b'r="C6"', b'r="XFD1048576"')),
    "wide header": ("csv", lambda: b"y_true,y_pred,region" + b"," * 10**6),
    "many keys": ("ndjson", lambda: "".join(f'{{"{key}": 1}}\n' for key in range(20_000))),
}


@pytest.mark.parametrize(("table_format", "make"), SWOLLEN.values(), ids=SWOLLEN)
def test_a_small_file_that_decodes_to_a_large_one_is_refused(table_format, make, capfd):
    source = make()
    assert len(source) < MIB
    assert ErrorCode(refusal(source, table_format, limits=SMALL, groups="region").code).status == 413
    assert capfd.readouterr() == ("", "")


def test_a_stray_cell_in_a_trusted_workbook_is_refused_too():
    assert ErrorCode(refusal(SWOLLEN["cell at XFD1048576"][1](), "xlsx", limits=NO_LIMITS).code).status == 413


@pytest.mark.parametrize(
    ("table_format", "start"), [("csv", b"y_true,y_pred\n"), ("ndjson", b'{"y_true":1,"y_pred":1}')]
)
def test_empty_lines_count_against_the_limit(table_format, start):
    assert refusal(start + b"\n" * 20_000_000, table_format).code == "too_many_values"


def test_a_line_without_an_end_is_refused():
    assert refusal(b"x" * 20_000_000).code == "line_too_long"


@pytest.mark.parametrize("table_format", TableFormat)
def test_values_and_groups_count_against_their_limits(table_format):
    source = written(COLUMNS, table_format)
    assert refusal(source, table_format, limits=Limits(max_values=9)).code == "too_many_values"
    assert is_clean(read(source, table_format, limits=Limits(max_values=18)))
    assert refusal(source, table_format, limits=Limits(max_groups=1), groups="region").code == "too_many_groups"


@pytest.mark.parametrize("new", [pa.ipc.new_stream, pa.ipc.new_file])
@pytest.mark.parametrize("columns", [COLUMNS, WITH_DICTIONARY])
def test_compressed_arrow_is_never_read_in_this_process(new, columns):
    assert plain_stream(arrow(columns, new=new))
    assert plain_stream(arrow(columns, new=new, compression="lz4")) is None


def test_children_serve_many_threads_and_a_dead_one_is_replaced():
    source = parquet(COLUMNS)
    read(source, "parquet")
    for child in isolation._idle:
        child.kill()
        child.wait()
    with ThreadPoolExecutor(6) as threads:
        assert all(threads.map(lambda _: is_clean(read(source, "parquet")), range(24)))
