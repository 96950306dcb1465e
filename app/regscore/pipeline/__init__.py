"""The way from a source of data to an answer. HTTP, the command line and Python all take it."""
