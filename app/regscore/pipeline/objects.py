"""Python lists and arrays as a source."""

from collections.abc import Mapping
from dataclasses import dataclass

from regscore.pipeline.inputs import Input, SentRows
from regscore.pipeline.operations import Operation
from regscore.readers.labels.alignment import aligned, names_its_columns
from regscore.readers.labels.python_columns import with_plain_labels
from regscore.schemas.limits import Limits
from regscore.schemas.parsing import parse_merge, parse_request
from regscore.schemas.requests import Route


@dataclass(frozen=True)
class Objects:
    """The keywords of a call whose data fields hold the values themselves."""

    fields: Mapping[str, object]

    def load(self, operation: Operation, limits: Limits) -> Input:
        route = operation.route_for(self.fields)
        if route is Route.merge:
            return parse_merge(self.fields, limits)
        fields, doubts = aligned(self.fields)
        if is_frame(fields.get("reference")):
            # A call with arrays alone must not wait for the table libraries.
            from regscore.pipeline.reference_tables import reference_beside_arrays
            from regscore.readers.frame_table import FrameTable

            table = FrameTable(fields["reference"], "reference", limits)
            fields = {**fields, "reference": reference_beside_arrays(fields, table, limits)}
        request = parse_request(route, with_plain_labels(fields), limits)
        has_named_outputs = names_its_columns(fields.get("y_true"))
        return SentRows(request, notes=doubts, has_named_outputs=has_named_outputs)


def is_frame(value: object) -> bool:
    """Whether it is a pandas, polars or Arrow table. None of those is imported to tell."""
    return hasattr(type(value), "columns")
