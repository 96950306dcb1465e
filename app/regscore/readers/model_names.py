"""Names each model after its file."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from regscore.core.codes import ErrorCode
from regscore.core.data.labels import normalised
from regscore.core.errors import InputError
from regscore.core.messages import Message
from regscore.core.phrases import quoted


def names_after(paths: Sequence[PurePath]) -> list[str]:
    """A file's name without its extension. Files of one name are named after their folders."""
    choices = [_possible_names(path) for path in paths]
    names = [own[0] for own in choices]
    for name, count in Counter(names).items():
        if count > 1:
            namesakes = [at for at, own in enumerate(choices) if own[0] == name]
            distinct = _first_distinct([choices[at] for at in namesakes])
            for at, new_name in zip(namesakes, distinct, strict=True):
                names[at] = new_name

    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        message = Message(
            "Each file is a model that is named after it, and {} files would be {}. "
            "Give each file once, under a name of its own.",
            count,
            quoted(name),
        )
        raise InputError(ErrorCode.INVALID_VALUE, message, "models")
    return names


def _possible_names(path: PurePath) -> list[str]:
    """The best first: its stem, each folder above it, its name with the extension, and its path."""
    stem = PurePath(path.name.removesuffix(".gz")).stem
    folders = [folder.name for folder in path.parents if folder.name]
    return [normalised(name) for name in (stem, *folders, path.name, str(path))]


def _first_distinct(choices: Sequence[Sequence[str]]) -> Sequence[str]:
    """One name for each file, all of the same kind. The last resort may not tell them apart."""
    of_folders = zip(*(own[1:-2] for own in choices), strict=False)
    with_extensions = [own[-2] for own in choices]
    for names in (*of_folders, with_extensions):
        if len(set(names)) == len(names):
            return names
    return [own[-1] for own in choices]
