"""Data frames as a source. The data fields then name columns, as they do for a file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from regscore.core.codes import ErrorCode
from regscore.core.data.labels import normalised
from regscore.core.errors import InputError
from regscore.core.messages import Message, option
from regscore.core.phrases import escaped
from regscore.pipeline.inputs import SentRows
from regscore.pipeline.model_tables import read_model_tables
from regscore.pipeline.objects import is_frame
from regscore.pipeline.operations import Operation
from regscore.pipeline.reference_tables import with_table_as_reference
from regscore.pipeline.tables import read_tables
from regscore.readers.frame_table import FrameTable
from regscore.readers.model_tables import ModelTable, NamedSource
from regscore.readers.table_request import TableRequest
from regscore.schemas.limits import Limits
from regscore.schemas.requests import DATA_FIELDS, SECOND_TABLES
from regscore.schemas.table_options import LONG_OPTIONS, RULE_OPTIONS

# These name columns too, or values in them.
_OPTIONS_AS_TEXT = (
    "baseline",
    "by",
    "duplicates",
    "tensor",
    "truth_id",
    *RULE_OPTIONS,
    *LONG_OPTIONS,
)


@dataclass(frozen=True)
class Frames:
    data: object
    fields: Mapping[str, object]  # names of columns, options, and the truth and history frames

    def load(self, operation: Operation, limits: Limits) -> SentRows:
        parameters, options, second_frames = _sorted_fields(self.fields)
        route = operation.route_for(parameters)
        table = None
        if is_frame(options.get("reference")):
            table = FrameTable(options.pop("reference"), "reference", limits)
        request = TableRequest.parse(route, parameters, options, second_frames)
        seconds = _as_sources(second_frames, limits)
        request = with_table_as_reference(request, table, seconds, limits)
        source = FrameTable(self.data, "data", limits)
        return read_tables(request, source, seconds, limits)


@dataclass(frozen=True)
class ModelFrames:
    """A frame for each model."""

    frames: Mapping[object, object]  # by the model's name
    fields: Mapping[str, object]

    def load(self, operation: Operation, limits: Limits) -> SentRows:
        parameters, options, second_frames = _sorted_fields(self.fields)
        models = []
        for key, frame in self.frames.items():
            name = normalised(str(key))
            source = NamedSource(FrameTable(frame, "models", limits), escaped(name))
            models.append(ModelTable(name, Path(name), source))
        seconds = _as_sources(second_frames, limits)
        return read_model_tables(models, parameters, options, seconds, limits)


class _SortedFields(NamedTuple):
    parameters: dict[str, list[str]]
    options: dict[str, object]
    second_frames: dict[str, object]


def _sorted_fields(fields: Mapping[str, object]) -> _SortedFields:
    found = _SortedFields({}, {}, {})
    for name, value in fields.items():
        if name in SECOND_TABLES:
            found.second_frames[name] = value
        elif name in DATA_FIELDS or name in _OPTIONS_AS_TEXT:
            found.parameters[name] = _as_texts(value, name)
        else:
            found.options[name] = value
    return found


def _as_sources(frames: Mapping[str, object], limits: Limits) -> dict[str, FrameTable]:
    return {name: FrameTable(frame, name, limits) for name, frame in frames.items()}


def _as_texts(given: Any, field: str) -> list[str]:
    """As a query string would hold them."""
    if field == "quantiles" and isinstance(given, Mapping):
        return [f"{level}:{name}" for level in given for name in _as_texts(given[level], field)]
    are_several = isinstance(given, list | tuple) or type(given).__name__ == "Index"
    names = list(given) if are_several else [given]
    if not names or not all(isinstance(name, str | int) for name in names):
        message = Message(
            "With data, {} takes text, such as a column's name, or a list. "
            "Put values in the frame.",
            option(field),
        )
        raise InputError(ErrorCode.INVALID_TYPE, message, field)
    return [str(name) for name in names]
