"""Generated farms and a model of them, for the tests of the chapter and of its widget."""

import pytest

from activitygrammar import patchwork


@pytest.fixture(scope="session")
def farms():
    return patchwork.landscapes(6, type="farmland", size=96)


@pytest.fixture(scope="session")
def new_farms():
    return patchwork.landscapes(4, seed=1, type="farmland", size=96)


@pytest.fixture(scope="session")
def model(farms):
    return patchwork.learn(farms.images, farms.masks, farms.classes, groups=[0, 1] * 3)
