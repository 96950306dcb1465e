"""An array's role is the data field that it fills, or the option that names its column."""

from regscore.core.data.paths import FieldPath
from regscore.core.data.slicing import SLICING_OPTIONS
from regscore.schemas.kinds import DataKind
from regscore.schemas.requests import DATA_FIELDS, MODEL_FIELDS

# `by` and `sum_by` are roles too, but their kind depends on the cut.
ROLE_KINDS = DATA_FIELDS | {
    "duplicates": DataKind.TIMES,
    "quantile_level": DataKind.LABELS,
    "sample_id": DataKind.LABELS,
}
PREDICTION_ROLES = ("models", *MODEL_FIELDS)

_KINDS_OF_CUTS = {
    "bins": DataKind.NUMBERS,
    "periods": DataKind.TIMES,
    "labels": DataKind.LABEL_LISTS,
}


def kind_of(path: FieldPath) -> DataKind:
    """What the array at a path holds. A cut's path is such as ("by", "bins", "price")."""
    role = path[0]
    if role not in SLICING_OPTIONS:
        return ROLE_KINDS[role]
    way_of_cutting = path[1]
    if role == "sum_by" and way_of_cutting == "labels":
        return DataKind.LABELS  # No reply lists these as groups, so they need no order or limit.
    return _KINDS_OF_CUTS[way_of_cutting]
