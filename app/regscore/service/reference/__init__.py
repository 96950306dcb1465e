"""Sets a model against its reference: summaries of rows on which it was known to be sound.

The window is the data of the request, which is judged. `comparing.py` is the way in.
"""
