"""Rows as series in time: their order, their horizons, and the scales that a history gives."""
