"""The public Python names. Import them from `regscore` itself."""

from regscore._python_api.functions import compare, evaluate, merge, report, summarize
from regscore._python_api.notebooks import show
from regscore._python_api.scoring import Scorer, scorer
from regscore.render.rows import to_rows
from regscore.service.catalog import describe_metrics as catalog

# `Scorer` must stay importable from here, since a pickled scikit-learn search may look here.
__all__ = [
    "Scorer",
    "catalog",
    "compare",
    "evaluate",
    "merge",
    "report",
    "scorer",
    "show",
    "summarize",
    "to_rows",
]
