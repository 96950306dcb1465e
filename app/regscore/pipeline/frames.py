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

# Options that name columns, or values in them. Like the data fields, they are passed on as text.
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
    """One frame of rows, with the other keywords of the call."""

    data: object
    fields: Mapping[str, object]  # names of columns, options, and the truth and history frames

    def load(self, operation: Operation, limits: Limits) -> SentRows:
        parameters, typed_options, second_frames = _split_fields(self.fields)
        route = operation.route_for(parameters)
        reference_table = None
        if is_frame(typed_options.get("reference")):
            reference_table = FrameTable(typed_options.pop("reference"), "reference", limits)
        request = TableRequest.parse(route, parameters, typed_options, second_frames)
        second_sources = _as_sources(second_frames, limits)
        request = with_table_as_reference(request, reference_table, second_sources, limits)
        source = FrameTable(self.data, "data", limits)
        return read_tables(request, source, second_sources, limits)


@dataclass(frozen=True)
class ModelFrames:
    """A frame for each model, with the other keywords of the call."""

    frames: Mapping[object, object]  # by the model's name
    fields: Mapping[str, object]

    def load(self, operation: Operation, limits: Limits) -> SentRows:
        parameters, typed_options, second_frames = _split_fields(self.fields)
        models = []
        for key, frame in self.frames.items():
            name = normalised(str(key))
            source = NamedSource(FrameTable(frame, "models", limits), escaped(name))
            models.append(ModelTable(name, Path(name), source))
        second_sources = _as_sources(second_frames, limits)
        return read_model_tables(models, parameters, typed_options, second_sources, limits)


class _SplitFields(NamedTuple):
    parameters: dict[str, list[str]]  # as text, like those of a query string
    typed_options: dict[str, object]  # as the caller gave them
    second_frames: dict[str, object]  # the truth and the history


def _split_fields(fields: Mapping[str, object]) -> _SplitFields:
    split = _SplitFields(parameters={}, typed_options={}, second_frames={})
    for name, value in fields.items():
        if name in SECOND_TABLES:
            split.second_frames[name] = value
        elif name in DATA_FIELDS or name in _OPTIONS_AS_TEXT:
            split.parameters[name] = _as_texts(value, name)
        else:
            split.typed_options[name] = value
    return split


def _as_sources(frames: Mapping[str, object], limits: Limits) -> dict[str, FrameTable]:
    return {name: FrameTable(frame, name, limits) for name, frame in frames.items()}


def _as_texts(value: Any, field: str) -> list[str]:
    """A keyword's name or names of columns, as a query string would hold them."""
    if field == "quantiles" and isinstance(value, Mapping):
        texts = []
        for level, columns in value.items():
            texts += [f"{level}:{name}" for name in _as_texts(columns, field)]
        return texts
    is_pandas_index = type(value).__name__ == "Index"  # such as `frame.columns`
    are_several = isinstance(value, list | tuple) or is_pandas_index
    names = list(value) if are_several else [value]
    if not names or not all(isinstance(name, str | int) for name in names):
        message = Message(
            "With data, {} takes text, such as a column's name, or a list. "
            "Put values in the frame.",
            option(field),
        )
        raise InputError(ErrorCode.INVALID_TYPE, message, field)
    return [str(name) for name in names]
