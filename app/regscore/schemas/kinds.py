"""What a data field holds, which decides how it looks in JSON and in a table."""

from enum import Enum, auto


class DataKind(Enum):
    NUMBERS = auto()  # a column for each output
    WEIGHTS = auto()
    LABELS = auto()
    LABEL_LISTS = auto()  # several lists of labels, each named after its column
    MODELS = auto()  # the predictions of several models, each named after its column
    QUANTILES = auto()  # a column for each level, written as in 0.1:p10
    SAMPLES = auto()  # a column for each draw
    FEATURES = auto()  # named columns, each of numbers or of labels
    IDS = auto()  # a column for each part of a key
    TIMES = auto()
    TABLE = auto()  # a second table, such as `truth`: data fields with rows of their own

    @property
    def holds_labels(self) -> bool:
        """Whether its cells are kept as they are written, and not read as numbers."""
        return self in _KINDS_OF_LABELS

    @property
    def is_named(self) -> bool:
        """Whether it holds a list under the name of each of its columns."""
        return self in (DataKind.MODELS, DataKind.LABEL_LISTS, DataKind.FEATURES)

    @property
    def takes_several_columns(self) -> bool:
        return self not in (DataKind.WEIGHTS, DataKind.LABELS, DataKind.TIMES)


_KINDS_OF_LABELS = (
    DataKind.LABELS,
    DataKind.LABEL_LISTS,
    DataKind.FEATURES,
    DataKind.IDS,
    DataKind.TIMES,
)
