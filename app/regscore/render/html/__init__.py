"""The report: a view and the plots of the rows behind it, as one self-contained HTML page."""
