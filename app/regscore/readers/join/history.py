"""Reads the history that stands beside a table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from regscore.core.data.forecasts import number_forecasts
from regscore.core.errors import InputError
from regscore.readers.join.tables import Read, Reader, WithCompanion, within, without_rules_on
from regscore.readers.requests import TableRequest
from regscore.readers.tables.names import MissingColumnError, folded
from regscore.readers.times import read_times
from regscore.schemas.fields import Layout, Request

_USUAL_TIMES = ("time", "ds", "date", "datetime", "timestamp")


def with_history(asked: TableRequest, main: Read, read_history: Reader) -> WithCompanion:
    """It has the main table's column names, or a usual one for its time. It needs no column but the truth."""
    choice = {field: names for field in Request.declared["history"].members if (names := main.columns.get(field))}
    if "cutoff" in main.columns:
        choice.setdefault("time", ["time"])
    rules, untried = list(asked.layout.where or ()), set(_USUAL_TIMES)
    while True:
        layout = Layout(**vars(asked.layout) | {"where": rules or None})
        try:
            wants = replace(asked, choice=choice, layout=layout, needs=("y_true",), is_side=True)
            history = within("history", read_history, wants)
        except MissingColumnError as error:
            if error.field == "where":
                rules = without_rules_on(error.column or "", rules)
            elif error.field == "y_true":
                raise
            else:
                del choice[error.field]
                usual = [name for name in error.available_columns or () if folded(name) in untried]
                if error.field == "time" and len(usual) == 1:
                    choice["time"], untried = usual, set()
        else:
            both = WithCompanion(main, "history", history)
            is_guess = "time" in choice and choice["time"] != main.columns.get("time")
            if not is_guess or _can_cut(both.fields, asked.options.get("time_format")):
                return both
            del choice["time"]


def _can_cut(fields: Mapping[str, Any], time_format: str | None) -> bool:
    """A column that nobody named must cause no refusal: its times are like the others, and no series repeats one."""
    history, scored = fields["history"], {**fields.get("truth", {}), **fields}
    columns = {name: scored[name] for name in ("time", "cutoff") if name in scored} | {"past": history["time"]}
    try:
        past = read_times(columns, time_format)["past"].values
    except InputError:
        return False
    series = history["series"].codes if "series" in history else np.zeros(len(past), np.intp)
    return not np.isnan(past).any() and len(number_forecasts(series, past)[1]) == len(past)
