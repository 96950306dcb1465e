"""Rows as series in time: their order, their horizons, and the scale that a history gives."""
