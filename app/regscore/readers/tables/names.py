"""A table's column names, and how a caller's spelling finds one."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from regscore.core.codes import ErrorCode
from regscore.core.data.slicing import advice_on_cut
from regscore.core.errors import InputError
from regscore.core.messages import option
from regscore.core.phrases import counted, listed, quoted, suggestion
from regscore.schemas.fields import LONG_OPTIONS, Request

_MOST_COLUMNS = 16_384  # As many as a spreadsheet has.
PADDING = " \t\r\n\u00a0\u2007\u2009\u202f\u3000\u200b\ufeff"

_USUAL_NAMES = {name: each.usual_names for name, each in Request.declared.items()}


class MissingColumnError(InputError):
    """`column` is None where one of a usual name was looked for."""

    field: str

    def __init__(self, detail: str, field: str, column: str | None, available: Sequence[str]) -> None:
        super().__init__(ErrorCode.COLUMN_NOT_FOUND, detail, field, None, available)
        self.args = (detail, field, column, available)
        self.column = column


def enforce_width(columns: int) -> None:
    if columns > _MOST_COLUMNS:
        detail = f"The table has more than {_MOST_COLUMNS:,} columns. Keep only those that are needed, one row a case."
        raise InputError(ErrorCode.TOO_MANY_COLUMNS, detail)


def folded(name: str) -> str:
    """A name as it is matched. numpy's savetxt puts "# " before a header."""
    return unicodedata.normalize("NFC", name.strip(PADDING).removeprefix("# ").casefold())


def as_word(name: str) -> str:
    """A name as it is compared with the usual ones, so that `Y True` is y_true."""
    return re.sub(r"[ -]", "_", folded(name))


def has_usual_name(header: Iterable[str], field: str) -> bool:
    return any(as_word(name) in (field, *_USUAL_NAMES[field]) for name in header)


def parameter_of(field: str) -> str:
    """The name that the caller knows a field by."""
    if field.startswith("by_"):
        return "by"
    return "duplicates" if field == "revision" else LONG_OPTIONS.get(field, field)


class ColumnNames:
    def __init__(self, header: Sequence[str], advice: str = "") -> None:
        enforce_width(len(header))
        self.trimmed = [name.strip(PADDING) for name in header]
        self.available = [name for name in self.trimmed if name]
        self._advice = advice
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.trimmed):
            if name:
                self._positions.setdefault(folded(name), []).append(position)

    def __contains__(self, name: str) -> bool:
        return folded(name) in self._positions

    def positions_of(self, names: Iterable[str]) -> set[int]:
        return {at for name in names for at in self._positions.get(folded(name), ())}

    def others(self, taken: set[int]) -> list[int]:
        """The columns with a name of their own, apart from some."""
        return sorted(found[0] for found in self._positions.values() if len(found) == 1 and found[0] not in taken)

    def find(self, name: str, field: str) -> int:
        found = self._positions.get(folded(name), [])
        # Of names that differ only in letter case, the one spelled as asked is meant.
        found = [position for position in found if self.trimmed[position] == name.strip(PADDING)] or found
        if not found:
            hint = (field == "by" and advice_on_cut(name)) or suggestion(name, self.available)
            cause = f"There is no column {quoted(name)} for {option(parameter_of(field))}.{hint}"
            raise self._not_found(cause, field, name)
        return self._only(found, field)

    def usual(self, field: str, taken: set[int]) -> list[int]:
        """The columns with the field's own name, or else those with a usual name for it."""
        free = [(as_word(name), at) for at, name in enumerate(self.trimmed) if at not in taken]
        own_name = [position for word, position in free if word == field]
        return own_name or [position for word, position in free if word in _USUAL_NAMES[field]]

    def find_usual(self, field: str, taken: set[int]) -> int:
        found = self.usual(field, taken)
        if not found:
            usual = " or ".join(filter(None, [field, ", ".join(_USUAL_NAMES[field])]))
            raise self._not_found(f"No column is named {usual}. Name the column with {option(field)}.", field, None)
        return self._only(found, field)

    def listing(self) -> str:
        return f"The columns are {listed(self.available)}." if self.available else "The table has no named column."

    def _not_found(self, cause: str, field: str, column: str | None) -> InputError:
        return MissingColumnError(f"{cause} {self.listing()}{self._advice}", field, column, self.available)

    def _only(self, found: list[int], field: str) -> int:
        if len(found) == 1:
            return found[0]
        rivals = [self.trimmed[position] for position in found]
        way_out = f"Name one with {option(parameter_of(field))}, spelled exactly"
        if len(set(rivals)) == 1:
            way_out = "Rename all but one in the file"
        detail = f"{counted(len(found), 'column')} could be {field}: {listed(rivals)}. {way_out}."
        raise InputError(ErrorCode.AMBIGUOUS_COLUMN, detail, field, None, self.available)
