import pytest

from activitygrammar import patchwork


@pytest.fixture(scope="package")
def farms():
    return patchwork.landscapes(6, type="farmland", size=96)


@pytest.fixture(scope="package")
def new_farms():
    return patchwork.landscapes(4, seed=1, type="farmland", size=96)


@pytest.fixture(scope="package")
def model(farms):
    return patchwork.learn(farms.images, farms.masks, farms.classes, groups=[0, 1] * 3)
