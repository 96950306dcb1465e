"""Replies to render."""

import numpy as np

import regscore
from regscore.pipeline.objects import Objects
from regscore.pipeline.operations import COMPARE, EVALUATE
from regscore.render import markdown, terminal
from regscore.render.reply import reply_to_view
from regscore.render.view import view_of
from regscore.schemas.limits import NO_LIMITS
from tests.datasets import regression

HOSTILE = [
    *("=1+1", "+cmd|' /C calc'!A0", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", "'=1+1", "a;=1", "＝1"),  # noqa: RUF001
    *("a|b", "a\\|b", "a\\", "`", "`` x `", "**b**", "_i_", "~~s~~", "$x$", "<img src=x>", "<!--", "&amp;", " "),
    *("[x](http://a.example)", "www.a.example", "me@a.example", "@octocat", "#12", "GH-12", ":tada:", "deadbeef"),
    *(
        "it's @octocat's",
        "' @octocat '",
        'say "hi"',
        "two\nlines",
        "\n# big",
        "\\n",
        "a,b",
        "} 1",
        "南",
        "\x1b[31m",
        "",
    ),
]


def comparison_request(names=("old", "new", "bad"), keys=("north", "south"), **options):
    data = regression(60)
    y, miss = data["y_true"], data["y_pred"] - data["y_true"]
    models = {name: (y + miss * (1, 0.5, 2)[at % 3]).tolist() for at, name in enumerate(names)}
    groups = {"region": [keys[row % len(keys)] for row in range(len(y))]}
    return {"y_true": y.tolist(), "models": models, "baseline": names[0], "groups": groups, "resamples": 200} | options


def comparison(*arguments, **options):
    return regscore.compare(**comparison_request(*arguments, **options))


def labelled(label):
    """With the label in every place that takes a user's text, and in the messages."""
    name = label or "empty"
    y = np.arange(24.0).reshape(12, 2)
    options = {"groups": {name: [label] * 11 + ["z"]}, "output_names": [name, "second"], "gate_groups": True}
    options |= {"gates": ["mae<0.1", "mae<0.1"], "min_group_size": 1, "resamples": 200}
    models = {"base": y + 1, name: -y}
    return {"y_true": y, "y_pred": -y, **options}, {"y_true": y, "models": models, "baseline": "base", **options}


def canary():
    """A fifth of the truth is still to come, and the new model has served no row in the north."""
    data, rows = regression(1_000), np.arange(1_000)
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


def _view(request, most):
    operation = COMPARE if "baseline" in request else EVALUATE
    return view_of(reply_to_view(operation.run(Objects(request), NO_LIMITS).result), most)


def markdown_of(request):
    return markdown.to_markdown(_view(request, markdown.MOST_ROWS))


def terminal_of(request):
    return terminal.Terminal().render(_view(request, 30))
