"""What was asked of the release. Behaviour that was a fault is left out, to be mended freely."""

from tests.released.cases.commands import COMMANDS
from tests.released.cases.comparisons import COMPARISONS
from tests.released.cases.evaluations import EVALUATIONS
from tests.released.cases.formats import FORMATS
from tests.released.cases.python_calls import PYTHON_CALLS
from tests.released.cases.refusals import REFUSALS
from tests.released.cases.settings import CONFIGURED_REQUESTS, REFUSED_SETTINGS, SETTINGS_AT_WORK
from tests.released.cases.summaries import SUMMARIES
from tests.released.cases.tables import TABLES

__all__ = ["CASES", "SETTINGS_AT_WORK"]

# A case is called by its kind and its name, as in "comparison: worse".
_BY_KIND = {
    "evaluation": EVALUATIONS,
    "comparison": COMPARISONS,
    "summary": SUMMARIES,
    "table": TABLES,
    "format": FORMATS,
    "refusal": REFUSALS,
    "configured": CONFIGURED_REQUESTS,
    "setting": {name: {name: value} for name, value in REFUSED_SETTINGS.items()},
    "command": COMMANDS,
    "python": PYTHON_CALLS,
}
CASES = {
    f"{kind}: {name}": case for kind, cases in _BY_KIND.items() for name, case in cases.items()
}
