"""The codes that the source can give, found by reading it."""

import ast
import re

from regscore.schemas.limits import Limits
from regscore.service import decision
from tests.serving import ROOT

_MAKERS = re.compile(r".*Error|Note|UndefinedCase|SkippedRows|unavailable|refuse_first|_cell_error|super\(\).__init__")
_INTERNAL = {"checksum", "inconsistent"}  # each becomes damaged_summary
_OF_ROUTING = {"not_found", "method_not_allowed"}


def codes_in(source):
    """In a call that makes an error or a note, the code is the first argument that is written as a name in quotes."""
    for call in (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)):
        if _MAKERS.fullmatch(ast.unparse(call.func)):
            for argument in call.args[:3]:
                if re.search(r"code('\])?$", ast.unparse(argument)):  # one that is passed on
                    break
                if isinstance(argument, ast.Constant) and re.fullmatch("[a-z][a-z0-9_]+", str(argument.value)):
                    yield argument.value
                    break


def all_codes():
    written = {code for path in ROOT.glob("app/**/*.py") for code in codes_in(path.read_text(encoding="utf-8"))}
    of_limits = {name.replace("max_", "too_many_") for name in Limits.model_fields if name != "max_resampling_work"}
    return (written | of_limits | _OF_ROUTING | set(decision._OUTCOMES)) - _INTERNAL
