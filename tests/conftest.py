import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """Finds a file of the benchmark data, which is not part of the project."""
    root = Path(os.environ.get("UGM_SHARED", Path(__file__).parents[2] / "shared"))

    def find(name):
        if not (root / name).exists():
            pytest.skip(f"needs {name} from the data folder; set UGM_SHARED to that folder")
        return root / name

    return find
