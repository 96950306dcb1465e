"""Lays a result out as the dictionary that HTTP, `--json` and Python give.

`schemas/replies.py` declares its keys. They are written in the order in which they are added here.
"""

from regscore.render.reply.assembly import reply_of, reply_to_view

__all__ = ["reply_of", "reply_to_view"]
