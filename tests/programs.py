"""Programs that some tests need. CI sets REQUIRE_PROGRAMS=1, so that it skips none of those tests."""

import os
import shutil

import pytest


def require(*programs):
    """The path of the first of these that is installed."""
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    found = next(filter(None, (shutil.which(program, path=path) for program in programs)), None)
    return found or give_up(f"{programs[0]} is not installed")


def give_up(cause):
    (pytest.fail if os.environ.get("REQUIRE_PROGRAMS") == "1" else pytest.skip)(cause)
