"""Runs the `console` blocks of a page as its reader would, and compares what they print.

A page's commands run in order, in one shell, in a copy of the repository's examples. In the output
that a page shows, `…` stands for any text. To write the present output into the pages:

python -m tests.examples.pages [PAGE ...]
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.examples.running import Step, console_steps, run, text_of
from tests.serving import ROOT, forked_server

PAGES = ["README.md", "CHANGELOG.md", "examples/README.md"]
PAGES += sorted(f"docs/{page.name}" for page in ROOT.glob("docs/*.md"))

ELLIPSIS = "…"
_HIGHEST_STATUS_OF_A_RESULT = 1

# After each command: its status between two NULs, and that status again for an `echo $?`.
_END_OF_A_STEP = r"status=$?; printf '\000%s\000' $status; (exit $status)"


class Outcome(NamedTuple):
    step: Step
    printed: str
    status: int

    @property
    def is_as_shown(self):
        parts = re.split(rf"{ELLIPSIS}\n?", self.step.shown.rstrip("\n"))
        pattern = ".*".join(map(re.escape, parts))
        return bool(re.fullmatch(pattern, self.printed.rstrip("\n"), re.DOTALL))

    @property
    def failed_unseen(self):
        """An ellipsis must not hide a refusal."""
        shows_a_refusal = self.step.shown.startswith("regscore: ")
        return self.status > _HIGHEST_STATUS_OF_A_RESULT and not shows_a_refusal


def run_page(page, folder, url):
    """`url` is that of a server, which takes the place of the reader's."""
    steps = console_steps(page)
    shutil.copytree(ROOT / "examples", folder / "examples")
    lines = ["exec 2>&1", 'curl() { command curl --silent --show-error "$@"; }']
    for step in steps:
        lines += [step.command.replace("localhost:8000", url), _END_OF_A_STEP]
    *pieces, _ = run("\n".join(lines), folder).stdout.split("\0")
    return [
        Outcome(step, printed, int(status))
        for step, printed, status in zip(steps, pieces[::2], pieces[1::2], strict=True)
    ]


def _to_show(outcome):
    """As many lines above and below an ellipsis as the page has now."""
    shown = outcome.step.shown.splitlines()
    printed = outcome.printed.splitlines()
    if ELLIPSIS in shown:
        n_above = shown.index(ELLIPSIS)
        n_below = shown[::-1].index(ELLIPSIS)
        printed = [*printed[:n_above], ELLIPSIS, *printed[len(printed) - n_below :]]
    return "".join(f"{line}\n" for line in printed)


def refresh(page, url):
    with tempfile.TemporaryDirectory() as folder:
        outcomes = run_page(page, Path(folder), url)
    text = text_of(page)
    for outcome in outcomes:
        if not outcome.is_as_shown:
            typed = f"$ {outcome.step.command}\n"
            text = text.replace(typed + outcome.step.shown, typed + _to_show(outcome), 1)
    (ROOT / page).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    with forked_server() as server:
        for name in sys.argv[1:] or PAGES:
            refresh(name, server.url)
