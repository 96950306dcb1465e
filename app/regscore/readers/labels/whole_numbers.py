"""Labels that one file writes as 7 and another as 7.0, as pandas does in a column with a gap."""

import re
from collections.abc import Iterable

_WHOLE_WITH_POINT = re.compile(r"-?\d+\.0", re.ASCII)


def plain_spellings(labels_by_file: Iterable[Iterable[str]]) -> dict[str, str]:
    """Maps each label such as 7.0 to 7, if another file has the label 7.

    A file that has both spellings tells them apart, so those stay two labels.
    """
    all_labels: set[str] = set()
    spellings = {}
    told_apart = set()
    for labels in map(set, labels_by_file):
        all_labels |= labels
        for label in filter(_WHOLE_WITH_POINT.fullmatch, labels):
            spellings[label] = label.removesuffix(".0")
            if spellings[label] in labels:
                told_apart.add(label)
    return {
        label: plain
        for label, plain in spellings.items()
        if plain in all_labels and label not in told_apart
    }
