"""Reads JSON, table files and data frames into the fields of a request."""
