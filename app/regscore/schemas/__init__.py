"""The pydantic models of requests and replies."""
