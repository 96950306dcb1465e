"""The arithmetic of the diagnosis, on plain arrays of one model's rows."""
