"""The one view behind the terminal, Markdown and the report: what is said, and in what order."""

from regscore.render.view.assembly import view_of

__all__ = ["view_of"]
