import json

import pytest
from hypothesis import HealthCheck, settings

from tests.serving import ROOT, serving

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def server():
    """One real server with the default settings, which must come through every test without a traceback."""
    with serving() as running:
        yield running
        assert "Traceback" not in running.log()


@pytest.fixture(scope="session")
def client(server):
    return server.client


@pytest.fixture
def boston():
    return json.loads((ROOT / "examples/boston.json").read_text())
