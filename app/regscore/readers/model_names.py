"""Names each model after its file."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from regscore.core.codes import ErrorCode
from regscore.core.data.labels import normalised
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.phrases import quoted


class _PossibleNames(NamedTuple):
    """What one file's model could be called, the best first."""

    stem: str
    folders: list[str]  # the nearest first
    file_name: str
    path: str


def names_after(paths: Sequence[PurePath]) -> list[str]:
    """A model's name for each file: its own name without the extension.

    Files that would share a name are named after their folders, or else in full.
    """
    files = [_possible_names(path) for path in paths]
    names = [file.stem for file in files]
    for stem, count in Counter(names).items():
        if count > 1:
            namesakes = [index for index, file in enumerate(files) if file.stem == stem]
            distinct = _first_distinct([files[index] for index in namesakes])
            for index, name in zip(namesakes, distinct, strict=True):
                names[index] = name
    _refuse_repeats(names)
    return names


def _refuse_repeats(names: Sequence[str]) -> None:
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        message = Message(
            "Each file is a model that is named after it, and {} files would be {}. "
            "Give each file once, under a name of its own.",
            count,
            quoted(name),
        )
        raise InputError(ErrorCode.INVALID_VALUE, message, "models")


def _possible_names(path: PurePath) -> _PossibleNames:
    return _PossibleNames(
        stem=normalised(PurePath(path.name.removesuffix(".gz")).stem),
        folders=[normalised(folder.name) for folder in path.parents if folder.name],
        file_name=normalised(path.name),
        path=normalised(str(path)),
    )


def _first_distinct(files: Sequence[_PossibleNames]) -> Sequence[str]:
    """The first kind of name that tells the files apart, or else their paths, which may not."""
    folders_by_depth = zip(*(file.folders for file in files), strict=False)
    file_names = [file.file_name for file in files]
    for names in (*folders_by_depth, file_names):
        if len(set(names)) == len(names):
            return names
    return [file.path for file in files]
