"""Damaged and swollen files are refused, and this process lives on and prints nothing."""

import io
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from regscore.core.codes import ErrorCode
from regscore.core.errors import InputError
from regscore.readers import isolation
from regscore.readers.formats.arrow_messages import plain_stream
from regscore.schemas.limits import MIB, NO_LIMITS, Limits
from tests.tables.files import (
    COLUMNS,
    FORMATS,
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
from tests.tables.workbooks import edited

SMALL = Limits(max_body_bytes=MIB)
WITH_DICTIONARY = COLUMNS | {"region": pa.array(REGIONS).dictionary_encode()}
# A short string is stored inside its view, so these are made long.
WITH_VIEWS = COLUMNS | {"region": pa.array([region * 4 for region in REGIONS], pa.string_view())}
SOUND = {each.value: (each, written(COLUMNS, each)) for each in FORMATS} | {
    "arrow file": ("arrow", arrow(WITH_DICTIONARY, batch_rows=2, new=pa.ipc.new_file)),
    "arrow views": ("arrow", arrow(WITH_VIEWS)),
    "arrow zstd": ("arrow", arrow(WITH_DICTIONARY, compression="zstd")),
}


def status_of(error):
    return ErrorCode(error.code).status


@pytest.mark.parametrize(("table_format", "sound"), SOUND.values(), ids=SOUND)
def test_flipped_bytes_give_a_table_or_a_refusal(table_format, sound, capfd):
    rng = random.Random(0)
    refused = 0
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
    assert status_of(refusal(sound[:-lost], table_format)) == 400


def test_two_arrow_streams_end_to_end_are_not_read_as_one():
    assert refusal(arrow(COLUMNS) * 2, "arrow").code == "damaged_file"


@pytest.mark.parametrize(
    "offsets", [[0, 5, 10, 15, 20, 2**30], [0, 2**30, 10, 15, 20, 25], [0, -5, 10, 15, 20, 25]]
)
def test_arrow_with_bad_offsets_is_refused(offsets):
    sound_offsets = np.array([0, 5, 10, 15, 20, 25], np.int32)  # of the regions
    damaged = arrow(COLUMNS).replace(sound_offsets.tobytes(), np.array(offsets, np.int32).tobytes())
    assert refusal(damaged, "arrow", groups="region").code == "damaged_file"


# A count of rows as a footer's Thrift writes it. The bytes after it tell which count it is.
FOUR = b"\x16\x08"
FIVE = b"\x16\x0a"
SIX = b"\x16\x0c"
AFTER_TOTAL = b"\x19\x1c"
AFTER_ROW_GROUP = b"\x26"


@pytest.mark.parametrize("claimed", [FOUR, SIX], ids=["fewer", "more"])
@pytest.mark.parametrize(
    "places",
    [[AFTER_TOTAL], [AFTER_TOTAL, AFTER_ROW_GROUP]],
    ids=["in the total", "in the row group too"],
)
def test_a_parquet_footer_that_miscounts_the_rows_is_refused(claimed, places):
    sound = parquet(COLUMNS)
    footer_size = int.from_bytes(sound[-8:-4], "little")
    footer_start = len(sound) - 8 - footer_size
    footer = sound[footer_start:]
    for following in places:
        footer = footer.replace(FIVE + following, claimed + following)
    damaged = sound[:footer_start] + footer
    assert pq.read_metadata(io.BytesIO(damaged)).num_rows != 5
    assert refusal(damaged, "parquet").code == "damaged_file"


def zeros():
    return dict.fromkeys(COLUMNS, np.zeros(10**6))


def padded_sheet():
    return edited(xlsx(data=ROWS), b"<sheetData>", b"<sheetData>" + b" " * 2 * MIB)


def sheet_with_stray_cell():
    return edited(xlsx(data=ROWS), b'r="C6"', b'r="XFD1048576"')


def one_long_label(rows=20_000):
    labels = pa.DictionaryArray.from_arrays(np.zeros(rows, np.int8), ["x" * 400_000])
    return {"y_true": np.zeros(rows), "y_pred": np.zeros(rows), "region": labels}


SWOLLEN = {
    "parquet of zeros": ("parquet", lambda: parquet(zeros())),
    "arrow of zeros": ("arrow", lambda: arrow(zeros(), compression="zstd")),
    "arrow of nulls": ("arrow", lambda: arrow(dict.fromkeys(COLUMNS, pa.nulls(2**31 - 1)))),
    "parquet dictionary": ("parquet", lambda: parquet(one_long_label(), store_schema=False)),
    "arrow dictionary": ("arrow", lambda: arrow(one_long_label())),
    "padded sheet": ("xlsx", padded_sheet),
    "cell at XFD1048576": ("xlsx", sheet_with_stray_cell),
    "wide header": ("csv", lambda: b"y_true,y_pred,region" + b"," * 10**6),
    "many keys": ("ndjson", lambda: "".join(f'{{"{key}": 1}}\n' for key in range(20_000))),
}


@pytest.mark.parametrize(("table_format", "make"), SWOLLEN.values(), ids=SWOLLEN)
def test_a_small_file_that_decodes_to_a_large_one_is_refused(table_format, make, capfd):
    source = make()
    assert len(source) < MIB
    assert status_of(refusal(source, table_format, limits=SMALL, groups="region")) == 413
    assert capfd.readouterr() == ("", "")


def test_a_stray_cell_in_a_trusted_workbook_is_refused_too():
    assert status_of(refusal(sheet_with_stray_cell(), "xlsx", limits=NO_LIMITS)) == 413


@pytest.mark.parametrize(
    ("table_format", "start"), [("csv", b"y_true,y_pred\n"), ("ndjson", b'{"y_true":1,"y_pred":1}')]
)
def test_empty_lines_count_against_the_limit(table_format, start):
    assert refusal(start + b"\n" * 20_000_000, table_format).code == "too_many_values"


def test_a_line_without_an_end_is_refused():
    assert refusal(b"x" * 20_000_000).code == "line_too_long"


@pytest.mark.parametrize("table_format", FORMATS)
def test_values_and_groups_count_against_their_limits(table_format):
    source = written(COLUMNS, table_format)
    assert refusal(source, table_format, limits=Limits(max_values=9)).code == "too_many_values"
    assert is_clean(read(source, table_format, limits=Limits(max_values=18)))
    error = refusal(source, table_format, limits=Limits(max_groups=1), groups="region")
    assert error.code == "too_many_groups"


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
