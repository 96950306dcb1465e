"""Programs that some tests need. CI sets REQUIRE_PROGRAMS=1, so that it skips none of those."""

import os
import shutil

import pytest


def require(*programs):
    """The path of the first of these that is installed."""
    folders = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    for program in programs:
        if path := shutil.which(program, path=folders):
            return path
    return give_up(f"{programs[0]} is not installed")


def give_up(cause):
    if os.environ.get("REQUIRE_PROGRAMS") == "1":
        pytest.fail(cause)
    pytest.skip(cause)
