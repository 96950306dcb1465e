"""Whether files are small enough for one request to a server.

Such files are read whole and not streamed, so that they get the answer that a server would give.
"""

from collections.abc import Sequence

from regscore.readers.formats.parquet import count_rows
from regscore.readers.local_files import DataFile
from regscore.readers.tables.gzip_files import rough_size
from regscore.readers.tables.table_format import TableFormat
from regscore.settings import load_limits

_FEWEST_VALUES_IN_A_ROW = 2  # a truth and a prediction


def would_fit_in_a_request(files: Sequence[DataFile]) -> bool:
    limits = load_limits()
    on_disk = [file for file in files if file.path.is_file()]
    if sum(rough_size(file.path) for file in on_disk) > limits.max_body_bytes:
        return False
    # Parquet packs so well that its size says little.
    parquet_files = [file for file in on_disk if file.table_format == TableFormat.parquet]
    n_rows = sum(count_rows(file.path) for file in parquet_files)
    return n_rows * _FEWEST_VALUES_IN_A_ROW <= limits.max_values
