"""A result in each of its formats.

`reply/` lays a result out as JSON, and every other format is made from that reply. CSV and
Prometheus' text are for programs. For people, `view/` chooses the words and their order, which the
terminal, Markdown and `html/` each show in their own way.
"""
