"""Tables in six formats, read into checked columns. `docs/tables.md` gives the rules."""

from regscore.readers.tables.formats import EXTENSIONS, MEDIA_TYPES, TableFormat
from regscore.readers.tables.reading import Part, outline_table, read_table, split_table
from regscore.readers.tables.table import Table

__all__ = ["EXTENSIONS", "MEDIA_TYPES", "Part", "Table", "TableFormat", "outline_table", "read_table", "split_table"]
