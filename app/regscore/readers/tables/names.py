"""A table's column names, and how a caller's spelling finds one."""

import re
import unicodedata
from collections.abc import Iterable, Sequence, Set

from regscore.core.codes import ErrorCode
from regscore.core.data.slicing import SLICING_OPTIONS, advice_on_cut
from regscore.core.errors import InputError
from regscore.core.messages import Message, Wording, joined, option, spell
from regscore.core.phrases import counted, listed, quoted, suggestion

# What is stripped from names and cells: white space of every width, and the byte order mark.
PADDING = " \t\r\n\u00a0\u2007\u2009\u202f\u3000\u200b\ufeff"

_MOST_COLUMNS = 16_384  # As many as a spreadsheet has.

# A column with one of these names, or with the role's own, is taken where none is named.
_USUAL_NAMES = {
    "y_true": ("actual", "observed", "target", "y_test"),
    "y_pred": ("predicted", "prediction", "forecast"),
}
_ACTUAL_VALUES = re.compile(r"actuals?(_|$)")


class MissingColumnError(InputError):
    """`column` is None where one of a usual name was looked for."""

    field: str

    def __init__(
        self, message: Wording, field: str, column: str | None, available: Sequence[str]
    ) -> None:
        super().__init__(ErrorCode.COLUMN_NOT_FOUND, message, field, None, available)
        # Pickle rebuilds an exception from `args`, so they must fit this constructor.
        self.args = (spell(message), field, column, available)
        self.column = column


def enforce_width(n_columns: int) -> None:
    if n_columns > _MOST_COLUMNS:
        message = (
            f"The table has more than {_MOST_COLUMNS:,} columns. "
            "Keep only those that are needed, one row a case."
        )
        raise InputError(ErrorCode.TOO_MANY_COLUMNS, message)


def folded(name: str) -> str:
    """A name as it is matched. numpy's savetxt puts "# " before a header."""
    return unicodedata.normalize("NFC", name.strip(PADDING).removeprefix("# ").casefold())


def as_word(name: str) -> str:
    """A name as it is compared with the usual ones, so that `Y True` is y_true."""
    return re.sub(r"[ -]", "_", folded(name))


def has_usual_name(header: Iterable[str], role: str) -> bool:
    usual = (role, *_USUAL_NAMES.get(role, ()))
    return any(as_word(name) in usual for name in header)


class ColumnNames:
    """Finds the positions of columns. `advice` ends the refusal of one that is not there."""

    def __init__(self, header: Sequence[str], advice: Wording = "") -> None:
        enforce_width(len(header))
        self.trimmed = [name.strip(PADDING) for name in header]  # by position
        self.available = [name for name in self.trimmed if name]
        self._advice = advice
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.trimmed):
            if name:
                self._positions.setdefault(folded(name), []).append(position)

    def __contains__(self, name: object) -> bool:
        return folded(str(name)) in self._positions

    def positions_of(self, names: Iterable[str]) -> set[int]:
        return {at for name in names for at in self._positions.get(folded(name), ())}

    def with_unique_names(self) -> list[int]:
        """The positions of the columns that have a name, and share it with no other."""
        return sorted(found[0] for found in self._positions.values() if len(found) == 1)

    def find(self, name: str, role: str) -> int:
        found = self._positions.get(folded(name))
        if not found:
            raise self.absent(name, role)
        # Of names that differ only in letter case, the one spelled as asked is meant.
        exact = [position for position in found if self.trimmed[position] == name.strip(PADDING)]
        return self._the_only(exact or found, role)

    def usual(self, role: str, taken: Set[int] = frozenset()) -> list[int]:
        """The positions of the columns with the role's own name, or else with a usual name for it.

        The positions in `taken` are passed over.
        """
        words = {at: as_word(name) for at, name in enumerate(self.trimmed) if at not in taken}
        with_own_name = [at for at, word in words.items() if word == role]
        usual_names = _USUAL_NAMES.get(role, ())
        found = with_own_name or [at for at, word in words.items() if word in usual_names]
        if [words[at] for at in found] == ["target"]:
            # Beside a column of actual sales, a target is the goal that was set for them.
            # Both are given, so that the caller is asked to choose.
            found += [at for at, word in words.items() if _ACTUAL_VALUES.match(word)]
        return found

    def find_usual(self, role: str, taken: Set[int] = frozenset()) -> int:
        found = self.usual(role, taken)
        if found:
            return self._the_only(found, role)
        names = joined(" or ", [role, ", ".join(_USUAL_NAMES.get(role, ()))])
        cause = Message("No column is named {}. Name the column with {}.", names, option(role))
        raise self._refusal(cause, role, column=None)

    def absent(self, name: str, role: str) -> MissingColumnError:
        """The refusal of a name that no column has."""
        hint: Wording = advice_on_cut(name) if role in SLICING_OPTIONS else ""
        hint = hint or suggestion(name, self.available)
        cause = Message("There is no column {} for {}.{}", quoted(name), option(role), hint)
        return self._refusal(cause, role, name)

    def listing(self) -> Wording:
        if not self.available:
            return "The table has no named column."
        return Message("The columns are {}.", listed(self.available))

    def _refusal(self, cause: Message, role: str, column: str | None) -> MissingColumnError:
        message = Message("{} {}{}", cause, self.listing(), self._advice)
        return MissingColumnError(message, role, column, self.available)

    def _the_only(self, found: list[int], role: str) -> int:
        if len(found) == 1:
            return found[0]
        rivals = [self.trimmed[position] for position in found]
        way_out: Wording = Message("Name one with {}, spelled exactly.", option(role))
        if len(set(rivals)) == 1:
            way_out = "Rename all but one in the file."
        message = Message(
            "{} could be {}: {}. {}", counted(len(found), "column"), role, listed(rivals), way_out
        )
        raise InputError(ErrorCode.AMBIGUOUS_COLUMN, message, role, None, self.available)
