"""The report: a view and the plots of the rows behind it, as one self-contained HTML page."""

import logging

# With no writable home, matplotlib falls back to a temporary folder, and says so at length while
# it is imported.
logging.getLogger("matplotlib").setLevel(logging.ERROR)
