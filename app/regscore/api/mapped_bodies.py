"""Memory for large JSON bodies. Faulting it in anew for each, page by page, takes longer than receiving the body."""

import mmap
import sys
from contextlib import suppress

LEAST_BYTES = 2**24
HUGE_PAGE_BYTES = 2**21

_LARGEST_KEPT_BYTES = 2**26


class MappedBodies:
    """Maps huge pages, and keeps one mapping for the next body."""

    def __init__(self) -> None:
        self._spare: mmap.mmap | None = None

    def take(self, size: int) -> mmap.mmap | None:
        """Room for exactly `size` bytes, all of which the caller must write. None where the system offers none."""
        room, self._spare = self._spare, None
        if sys.platform == "linux":
            with suppress(OSError, BufferError):
                if room is None:
                    room = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
                    room.madvise(mmap.MADV_HUGEPAGE)
                room.resize(size)
                room.seek(0)
                return room
        return None

    def give_back(self, room: mmap.mmap) -> None:
        """Only once nothing reads it any more."""
        if len(room) <= _LARGEST_KEPT_BYTES:
            self._spare = room
