import gc
import json

import pytest
from distributed import LocalCluster
from hypothesis import HealthCheck, settings

from tests.serving import ROOT, forked_server, in_process

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    """The collector would walk all imported libraries and test data again and again."""
    gc.disable()
    try:
        return (yield)
    finally:
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()


@pytest.fixture(scope="session")
def client():
    """Calls the app in this process, with the default settings."""
    with in_process() as client:
        yield client


@pytest.fixture(scope="session")
def server():
    """A real server with the default settings. It must come through with no traceback."""
    with forked_server() as running:
        yield running
        assert "Traceback" not in running.log()


@pytest.fixture
def scheduler():
    """The address of a Dask cluster in this process, which starts far sooner than `local` does."""
    with LocalCluster(
        processes=False,
        n_workers=2,
        threads_per_worker=1,
        protocol="tcp://",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        yield cluster.scheduler_address


@pytest.fixture
def boston():
    return json.loads((ROOT / "examples/boston.json").read_text())
