"""What a notebook can show."""

import html
from dataclasses import dataclass

from regscore.render.row_sets import check_is_scored
from regscore.render.view import view_of
from regscore.render.view.layout import View
from regscore.schemas.replies import Scored


class Report(str):
    """A page of HTML, which a notebook shows."""

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart.
        size = "width: 100%; height: 800px; border: 0"
        page = html.escape(self)
        return f'<iframe title="regscore report" sandbox style="{size}" srcdoc="{page}"></iframe>'

    def __repr__(self) -> str:
        return f"<regscore report: {len(self):,} characters of HTML>"


@dataclass(frozen=True, repr=False)
class Tables:
    """What `show` gives: a view that prints as text, and that a notebook shows as HTML."""

    view: View

    def __repr__(self) -> str:
        from regscore.render.terminal import Terminal  # the slim install lacks rich and jinja2

        return Terminal().render(self.view).rstrip()

    def _repr_html_(self) -> str:
        from regscore.render.html.templating import render_template

        return render_template("notebook.html", view=self.view)


def show(reply: Scored) -> Tables:
    """A reply as the terminal shows it: text under `print`, and HTML in a notebook."""
    check_is_scored(reply)
    return Tables(view_of(reply))
