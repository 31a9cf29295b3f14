import os
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings

matplotlib.use("Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets, which is not part of the repository."""
    folder = os.environ.get("ACTIVITYGRAMMAR_DATA")
    if not folder:
        pytest.skip("set ACTIVITYGRAMMAR_DATA to the folder of real data sets")
    return Path(folder)
