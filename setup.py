"""Hand the metadata in settings.ini to setuptools."""

from configparser import ConfigParser
from pathlib import Path

from setuptools import find_namespace_packages, setup

parser = ConfigParser(interpolation=None)
parser.read("settings.ini", encoding="utf-8")
settings = parser["DEFAULT"]

setup(
    version=settings["version"],
    description=settings["description"],
    long_description=Path("README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    keywords=settings["keywords"].split(),
    python_requires=f">={settings['min_python']}",
    install_requires=settings["requirements"].strip().splitlines(),
    extras_require={
        key.removesuffix("_requirements"): value.strip().splitlines()
        for key, value in settings.items()
        if key.endswith("_requirements")
    },
    packages=find_namespace_packages(include=["activitygrammar*"], exclude=["*.__pycache__"]),
    package_data={"activitygrammar": ["py.typed", "data/*"]},
)
