"""A log has no header: any record may be the first to have a key. This gathers the names."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from regscore.readers.logs.paths import ITEM, Move, Steps, format_path, parse_steps
from regscore.readers.logs.records import Records, StepBudget, pausing_collector
from regscore.readers.logs.values import ABSENT, BadValueError, open_json
from regscore.readers.tables.entries import named_columns
from regscore.readers.tables.headers import has_every_column
from regscore.readers.tables.names import PADDING, enforce_width, folded
from regscore.readers.tables.read_job import ReadJob

# Bounds on the list of paths in a refusal: the records sampled, the paths, their steps and their
# characters.
_RECORDS_LISTED = 200
_MOST_PATHS_LISTED = 200
_DEEPEST_LISTED = 8
_LONGEST_LISTED = 200
_MOST_STEPS = 64


@pausing_collector()
def names_in_log(chunks: Iterable[Records], job: ReadJob) -> list[str]:
    """The keys and paths that stand for a log's header.

    It reads on until all the columns that the job looks for have shown.
    """
    names = LogNames(job)
    for records in filter(len, chunks):
        names.add(records)
        if has_every_column([*names.keys, *names.paths], job):
            break
    return list(dict.fromkeys([*names.keys, *names.paths, *names.some_nested_paths()]))


class LogNames:
    def __init__(self, job: ReadJob) -> None:
        self.keys: dict[str, None] = {}  # in the order in which they came
        self.paths: dict[str, Steps] = {}  # those that were asked for, and found
        self._job = job
        self._budget = StepBudget(job.limits)
        self._keys_by_folded: dict[str, str] = {}
        self._some_records: list[dict[str, Any]] = []

    def add(self, records: Records) -> None:
        records.budget = self._budget
        self.keys |= dict.fromkeys(records.keys)
        enforce_width(len(self.keys))
        self._keys_by_folded = {folded(key): key for key in self.keys}
        if not self._some_records:
            self._some_records = records.records[:: len(records) // _RECORDS_LISTED + 1]
        for _, name in named_columns(self._job):
            if name in self:
                continue
            steps = self.steps_of(name)
            # `_item` has no steps, and every log has it.
            if steps == () or (steps and _has_path(records, steps)):
                self.paths[name] = steps

    def __contains__(self, name: str) -> bool:
        return folded(name) in self._keys_by_folded or name in self.paths

    def steps_of(self, name: str) -> Steps | None:
        """The steps of a name. None if it starts with no key, and no steps for `_item`.

        The longest start of the name that is a key is taken, so a key may have dots in it.
        """
        name = name.strip(PADDING)
        ends = [mark.start() for mark in islice(re.finditer(r"[.\[]", name), _MOST_STEPS)]
        for end in reversed([*ends, len(name)]):
            key = self._key_spelled(name[:end])
            steps = None if key is None else parse_steps(name[end:])
            if key is not None and steps is not None:
                return (key, *steps)
        return () if name == ITEM else None

    def some_nested_paths(self) -> list[str]:
        """Paths into a sample of the records, for a refusal to list."""
        paths: dict[str, None] = {}
        for record in self._some_records:
            inner = chain.from_iterable(_paths_in(value, (key,)) for key, value in record.items())
            paths |= dict.fromkeys(islice(inner, _MOST_PATHS_LISTED))
        return [path for path in paths if path not in self.keys][:_MOST_PATHS_LISTED]

    def _key_spelled(self, name: str) -> str | None:
        return name if name in self.keys else self._keys_by_folded.get(folded(name))


def _has_path(records: Records, steps: Steps) -> bool:
    try:
        return any(value is not ABSENT for value in records.at(steps).values)
    except BadValueError:
        return True  # It is refused with its line when it is read.


def _paths_in(value: object, steps: Steps) -> Iterator[str]:
    with suppress(BadValueError):
        value = open_json(value)
    may_go_deeper = bool(value) and len(steps) < _DEEPEST_LISTED
    if may_go_deeper and isinstance(value, dict):
        for key, inner in value.items():
            yield from _paths_in(inner, (*steps, key))
    elif may_go_deeper and isinstance(value, list):
        yield from _paths_in(value[0], (*steps, Move.each))
    else:
        yield format_path(steps)[:_LONGEST_LISTED]
