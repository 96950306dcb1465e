"""An index may pick one of a row's outputs, but it may as well pick one prediction of a batch.

So a list with more items than the paths take from it gets a note.
"""

from collections import Counter
from typing import NamedTuple

from regscore.core.codes import NoteCode
from regscore.core.messages import Message, Note
from regscore.readers.logs.columns import LogColumns
from regscore.readers.logs.paths import Move, Steps
from regscore.readers.logs.records import Records
from regscore.readers.logs.replies import is_tensor
from regscore.readers.tables.places import cell_place


class _IndexedList(NamedTuple):
    column: str  # a scored column that takes an item of the list
    n_items_taken: int  # by all columns together


class IndexedLists:
    """Follows a log's chunks, and notes once each path whose list has items that no path takes."""

    def __init__(self, columns: LogColumns, record_noun: str) -> None:
        self._unnoted = _indexed_lists(columns)
        self._record_noun = record_noun

    def notes(self, records: Records) -> list[Note]:
        notes = []
        for steps, indexed in list(self._unnoted.items()):
            note = self._note_on_longer_list(records, steps, indexed)
            if note is not None:
                notes.append(note)
                del self._unnoted[steps]
        return notes

    def _note_on_longer_list(
        self, records: Records, steps: Steps, indexed: _IndexedList
    ) -> Note | None:
        column, n_items_taken = indexed
        lists = records.opened_at(steps)
        for value, record in zip(lists.values, lists.owners.tolist(), strict=True):
            if type(value) is list and len(value) > n_items_taken and not is_tensor(value[0]):
                message = Message(
                    "{} takes one item of a list of {:,}, and the others were not scored. "
                    "If the list is a batch, put [*] in place of the index.",
                    cell_place(column, records.numbers[record], noun=self._record_noun),
                    len(value),
                )
                return Note(NoteCode.ITEMS_LEFT_OUT, message)
        return None


def _indexed_lists(columns: LogColumns) -> dict[Steps, _IndexedList]:
    """The lists that scored columns take single items of, by their paths."""
    paths_to_items: set[Steps] = set()
    for column in columns.columns.values():
        paths_to_items.update(_paths_to_items(column.steps))
    n_items_taken = Counter(path[:-1] for path in paths_to_items)

    lists = {}
    for at in columns.selection.scored:
        for path in _paths_to_items(columns.columns[at].steps):
            to_list = path[:-1]
            is_row_of_batch = to_list[-1] is Move.each
            if not is_row_of_batch:
                lists[to_list] = _IndexedList(columns.selection.names[at], n_items_taken[to_list])
    return lists


def _paths_to_items(steps: Steps) -> list[Steps]:
    """Each start of a path that ends in an index."""
    return [steps[:end] for end, step in enumerate(steps, 1) if isinstance(step, int)]
