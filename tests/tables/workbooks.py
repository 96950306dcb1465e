"""Edits the XML inside a workbook, to get what other programs write."""

import io
import zipfile


def edited(source, old, new):
    """The workbook, with these bytes replaced in all its parts."""
    sink = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(source)) as book, zipfile.ZipFile(sink, "w") as copy:
        parts = {name: book.read(name) for name in book.namelist()}
        assert any(old in part for part in parts.values())
        for name, part in parts.items():
            copy.writestr(name, part.replace(old, new), zipfile.ZIP_DEFLATED)
    return sink.getvalue()
