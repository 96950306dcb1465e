"""Local files, which are unpacked as they are read if their name ends in .gz."""

import gzip
import io
from pathlib import Path
from typing import BinaryIO, cast


def is_gzip_name(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def open_unpacked(path: Path) -> BinaryIO:
    if is_gzip_name(path):
        return cast(BinaryIO, gzip.open(path))
    return path.open("rb")


def rough_size(path: Path) -> int:
    """About the file's size once unpacked.

    The last four bytes of a gzip file hold the unpacked size of its last member, modulo 4 GiB.
    """
    size = path.stat().st_size
    if not is_gzip_name(path) or size < 4:
        return size
    with path.open("rb") as file:
        file.seek(-4, io.SEEK_END)
        return max(size, int.from_bytes(file.read(), "little"))
