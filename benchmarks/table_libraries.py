"""What it would cost to drop pyarrow or polars: `python -m benchmarks.table_libraries`."""

import io

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from benchmarks.data import MILLION, arrow_body, csv_body, pairs
from benchmarks.measuring import median_seconds
from benchmarks.printing import ms, print_header, print_row
from regscore.core.spellings import NUMBER_PATTERN

N_DAMAGED = 200
N_VALUES = 10_000
# The bytes of the file that lie safely among those values.
VALUE_BYTES = (1_000, 79_000)


def race(work, with_pyarrow, with_polars):
    print_row(work, *map(ms, median_seconds(with_pyarrow, with_polars)))


def misread_after_damage(read):
    """How often one flipped bit, in a Parquet file with page checksums, gives wrong numbers."""
    values, _ = pairs(N_VALUES)
    file = io.BytesIO()
    pq.write_table(pa.table({"y": values}), file, write_page_checksum=True, use_dictionary=False)
    rng = np.random.default_rng(0)
    n_wrong = 0
    for _ in range(N_DAMAGED):
        damaged = bytearray(file.getvalue())
        damaged[rng.integers(*VALUE_BYTES)] ^= 1 << int(rng.integers(8))
        try:
            found = read(bytes(damaged))["y"]
        except (OSError, pl.exceptions.PolarsError):
            continue
        if not np.array_equal(found, values):
            n_wrong += 1
    return f"{n_wrong} of {N_DAMAGED}"


def damaged_pages():
    def read_with_pyarrow(content):
        return pq.read_table(pa.BufferReader(content), page_checksum_verification=True)

    print_row(
        "Damaged Parquet pages with checksums, read as wrong numbers",
        misread_after_damage(read_with_pyarrow),
        misread_after_damage(pl.read_parquet),
    )


def parsing(data):
    stream = arrow_body(*data)
    race(
        "Open 1M pairs of Arrow",
        lambda: pa.ipc.open_stream(stream).read_all(),
        lambda: pl.read_ipc_stream(stream),
    )
    text = csv_body(*data)
    race(
        "Parse 1M pairs of CSV",
        lambda: pa.csv.read_csv(pa.BufferReader(text)),
        lambda: pl.read_csv(text),
    )


def casting(values):
    cells = pl.Series(values).cast(pl.String).scatter(7, "n/a?")
    as_arrow = cells.to_arrow()

    def with_pyarrow():
        # Its cast stops at the first bad cell.
        is_number = pc.match_substring_regex(as_arrow, f"^{NUMBER_PATTERN}$")
        return pc.if_else(is_number, as_arrow, None).cast(pa.float64())

    def with_polars():
        return cells.cast(pl.Float64, strict=False)

    race("Read 1M cells as numbers, and find the bad ones", with_pyarrow, with_polars)


def main():
    print_header("Work", "pyarrow", "polars")
    damaged_pages()
    y_true, y_pred = pairs(MILLION)
    parsing((y_true, y_pred))
    casting(y_true)


if __name__ == "__main__":
    main()
