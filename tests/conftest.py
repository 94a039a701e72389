import os
import signal
from pathlib import Path

import pytest
from hypothesis import settings

pytest.register_assert_rewrite("surface")
settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("quick")
# A shell's background jobs ignore Ctrl-C, and its tests would then wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)
if "PYTEST_XDIST_WORKER" in os.environ:  # else each worker's torch would spin on every core
    os.environ.setdefault("OMP_NUM_THREADS", "1")

SHARED = Path(os.environ.get("UGM_SHARED", Path(__file__).parents[2] / "shared"))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a trained run go to one process, so that it is trained once."""
    for item in items:
        if trained := {"run", "runs", "brief"} & set(item.fixturenames):
            item.add_marker(pytest.mark.xdist_group(min(trained)))


@pytest.fixture(scope="session")
def shared():
    """Finds a file of the benchmark data, which is not part of the project."""

    def find(name):
        if not (SHARED / name).exists():
            pytest.skip(f"needs {name} from the data folder; set UGM_SHARED to that folder")
        return SHARED / name

    return find


@pytest.fixture(scope="session", params=["f961a64", "ec78f58"])
def release(request):
    """A folder with what one earlier release offered and stored."""
    return Path(__file__).parent / "released" / request.param
