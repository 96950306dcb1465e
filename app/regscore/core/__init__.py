"""The arithmetic: numpy and the standard library only, with no knowledge of HTTP, pydantic or files."""
