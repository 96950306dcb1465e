"""The pydantic models of requests, and the types of replies. Start at `requests.py`."""
