"""What the benchmarks share: the --data option, the real sets, and Markdown tables."""

import argparse
import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pandas as pd


def arguments(description):
    """A parser with the --data option."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the folder of real data sets")
    return parser


def events(data, name):
    """One row for each event of a real set, all as text."""
    return pd.read_csv(data / "sequences" / f"{name}.csv", dtype=str, keep_default_na=False)


def cases(table, column="activity"):
    """Each case's sequence, by name."""
    return {case: tuple(rows) for case, rows in table.groupby("case", sort=False)[column]}


def train_and_test(data, name):
    """The training and test sequences of a real set."""
    table = events(data, name)
    return [list(cases(table[table["split"] == part]).values()) for part in ("train", "test")]


def _with_peak(work, *inputs):
    result = work(*inputs)
    # getrusage would include the parent's peak, which a new process inherits.
    status = Path("/proc/self/status")
    found = status.exists() and re.search(r"VmHWM:\s*(\d+)", status.read_text())
    return result, round(int(found[1]) / 1024) if found else None


def alone(work, *inputs):
    """`work(*inputs)` in a new process, and that process's peak memory in MB (on Linux)."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_with_peak, work, *inputs).result()


def show(title, rows, digits=3):
    """Print rows (dicts) as a Markdown table."""
    table = pd.DataFrame(rows).round(digits)
    print(f"\n## {title}\n\n{table.to_markdown(index=False)}", flush=True)
