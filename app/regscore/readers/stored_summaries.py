"""A file of summaries: how it is told from a table, and the shapes that it may have."""

import codecs
from typing import Any

from regscore.readers.json_body import read_json
from regscore.readers.tables.signatures import OBJECTS_ON_LINES, OPENS_RECORDS
from regscore.schemas.limits import Limits


def holds_summaries(text: bytes) -> bool:
    """Whether a file that is sent as the reference holds summaries. Any other is a table."""
    is_json = _first_character(text) in (b"{", b"[", b"")
    if not is_json:
        return False
    # A list of summaries looks like a table of records, but for their checksums.
    looks_like_records = OPENS_RECORDS.match(text) or OBJECTS_ON_LINES.search(text)
    return b'"checksum"' in text or not looks_like_records


def read_summaries(text: bytes, limits: Limits) -> dict[str, Any]:
    """The fields of a merge request, from a file's text.

    The file may hold a summary, a list of summaries, the reply of a merge or a merge request.
    """
    if _first_character(text) == b"[":
        text = b'{"summaries": %b}' % text.removeprefix(codecs.BOM_UTF8)
    document = read_json(text, limits, in_pieces=False)
    if "summaries" in document:
        return document
    return {"summaries": [document.get("summary", document)]}


def _first_character(text: bytes) -> bytes:
    return text.removeprefix(codecs.BOM_UTF8).lstrip()[:1]
