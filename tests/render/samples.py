"""Requests and replies to render."""

from itertools import cycle, islice

import numpy as np

import regscore
from regscore.pipeline.objects import Objects
from regscore.pipeline.operations import COMPARE, EVALUATE
from regscore.render import markdown, terminal
from regscore.render.reply import reply_to_view
from regscore.render.view import view_of
from regscore.schemas.limits import NO_LIMITS
from tests.datasets import regression

_FORMULAS = [
    *("=1+1", "+cmd|' /C calc'!A0", "-2+3", "@SUM(A1)"),
    *("\t=1", "\r=1", " =1", "'=1+1", "a;=1", "＝1"),  # noqa: RUF001
]
_MARKUP = [
    *("a|b", "a\\|b", "a\\", "`", "`` x `", "**b**", "_i_", "~~s~~", "$x$"),
    *("<img src=x>", "<!--", "&amp;", " "),
]
_LINKS = [
    *("[x](http://a.example)", "www.a.example", "me@a.example", "#12", "GH-12", ":tada:"),
    *("deadbeef", "@octocat", "it's @octocat's", "' @octocat '"),
]
_SEPARATORS = ['say "hi"', "two\nlines", "\n# big", "\\n", "a,b", "} 1"]
# Labels that some format would take for more than text.
HOSTILE = [*_FORMULAS, *_MARKUP, *_LINKS, *_SEPARATORS, "南", "\x1b[31m", ""]


def comparison_request(names=("old", "new", "bad"), keys=("north", "south"), **options):
    """The second model has half of the baseline's errors, the third twice them, and so on."""
    data = regression(60)
    y_true = data["y_true"]
    errors = data["y_pred"] - y_true
    scales = cycle([1, 0.5, 2])
    return {
        "y_true": y_true.tolist(),
        "models": {name: (y_true + errors * next(scales)).tolist() for name in names},
        "baseline": names[0],
        "groups": {"region": list(islice(cycle(keys), len(y_true)))},
        "resamples": 200,
        **options,
    }


def comparison(*arguments, **options):
    return regscore.compare(**comparison_request(*arguments, **options))


def requests_with_label(label):
    """For evaluate and compare, with the label in every place that takes a user's text."""
    name = label or "empty"
    y_true = np.arange(24.0).reshape(12, 2)
    shared = {
        "y_true": y_true,
        "groups": {name: [label] * 11 + ["z"]},
        "output_names": [name, "second"],
        "gates": ["mae<0.1", "mae<0.1"],  # they fail, which puts the label in the messages too
        "gate_groups": True,
        "min_group_size": 1,
        "resamples": 200,
    }
    models = {"base": y_true + 1, name: -y_true}
    return {"y_pred": -y_true, **shared}, {"models": models, "baseline": "base", **shared}


def canary():
    """A fifth of the truth is still to come, and the new model has served no row in the north."""
    data = regression(1_000)
    rows = np.arange(1_000)
    return {
        "id": rows,
        "y_pred": data["y_pred"],
        "variant": np.where(rows % 4 == 3, "new", "old").tolist(),
        "groups": {"region": np.where(rows % 2, "south", "north").tolist()},
        "time": rows,
        "truth": {"id": rows[:800], "y_true": data["y_true"][:800]},
        "baseline": "old",
        "metrics": ["mae"],
        "sequential": True,
    }


def _view(request, list_length):
    operation = COMPARE if "baseline" in request else EVALUATE
    result = operation.run(Objects(request), NO_LIMITS).result
    return view_of(reply_to_view(result), list_length)


def markdown_of(request):
    return markdown.to_markdown(_view(request, markdown.MOST_ROWS))


def terminal_of(request):
    return terminal.Terminal().render(_view(request, 30))
