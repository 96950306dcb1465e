"""The pydantic models of requests and replies. `requests.py` has `EvaluateRequest` and its kin."""
