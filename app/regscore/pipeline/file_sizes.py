"""Files that a server would admit are read whole, so that they get the answer that it gives."""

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
    in_parquet = [file.path for file in on_disk if file.table_format == TableFormat.parquet]
    return sum(map(count_rows, in_parquet)) * _FEWEST_VALUES_IN_A_ROW <= limits.max_values
