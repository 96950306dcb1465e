"""Says which columns to read from a table of late truth, or from a history."""
