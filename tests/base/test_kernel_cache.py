"""A kernel gives its answer whatever state numba's cache is in."""

import os
import subprocess
import sys

import pytest

KERNEL = """
from numba import njit
from activitygrammar.base import compiled

@{decorator}
def double(x):
    return 2 * x
"""
RUN = """
import logging, sys, types
logging.basicConfig(level=logging.WARNING)
logging.getLogger("activitygrammar").setLevel(logging.INFO)
module = sys.modules["kernel"] = types.ModuleType("kernel")
exec(compile(open("kernel.py").read(), "kernel.py", "exec"), vars(module))
print(module.double(21), sum(module.double.stats.cache_hits.values()))
"""
COMPILED, LOADED = "42 0\n", "42 1\n"


def run(folder, decorator="compiled", first=""):
    "Call a kernel in a new process, whose caches all lie in `folder`."
    if not (source := folder / "kernel.py").exists():
        source.write_text(KERNEL.format(decorator=decorator))
    places = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(folder / "cache"))
    command = [sys.executable, "-c", first + RUN]
    env = os.environ | places
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


def block_folders(folder):
    "Put files where the folders would go, which stops even a superuser."
    (folder / "cache").touch()
    (folder / "__pycache__").touch()


def test_no_folder_is_writable(tmp_path):
    block_folders(tmp_path)
    result = run(tmp_path)
    assert result.stdout == COMPILED
    assert "NUMBA_CACHE_DIR" in result.stderr


def test_other_packages_keep_numbas_own_cache(tmp_path):
    block_folders(tmp_path)
    assert "cannot cache function" in run(tmp_path, "njit(cache=True)").stderr


def test_damaged_files_are_replaced(tmp_path):
    def zeroed(content):
        third = len(content) // 3
        return content[:third] + bytes(64) + content[third + 64 :]

    assert run(tmp_path).stdout == COMPILED
    for pattern, damage in [("*.nbi", lambda content: b""), ("*.nbc", zeroed)]:
        (file,) = tmp_path.rglob(pattern)
        file.write_bytes(damage(file.read_bytes()))
        assert run(tmp_path).stdout == COMPILED
    assert run(tmp_path).stdout == LOADED


def test_there_is_no_room_to_save(tmp_path):
    pytest.importorskip("resource")
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    assert run(tmp_path, first=full).stdout == COMPILED
    assert not list(tmp_path.rglob("*.nbc"))
