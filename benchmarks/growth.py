"""How the default learner's time and memory grow with events and with symbols."""

import itertools
import time

import numpy as np
from common import alone, show

import activitygrammar as ag


def wandering(symbols, size, length=20):
    """About `size` events. Each step has three successors, and a fifth of the symbols are noise."""
    rng, steps = np.random.default_rng(symbols), symbols - symbols // 5
    successors = np.column_stack([np.roll(range(steps), -1), rng.integers(steps, size=(steps, 2))])
    turns = rng.choice(3, size=(round(0.85 * size / length), length), p=[0.6, 0.3, 0.1]).tolist()
    walks = [itertools.accumulate(row, successors.item, initial=0) for row in turns]
    names, noise = [f"step{i}" for i in range(steps)], [f"noise{i}" for i in range(symbols // 5)]
    return ag.corrupt([[names[i] for i in walk][1:] for walk in walks], insert=0.15, symbols=noise)


def measure(log):
    ag.learn(wandering(10, 2000)).bits([])  # loads the kernels
    clocks = [(time.perf_counter(), time.process_time())]
    model = ag.learn(log)
    clocks.append((time.perf_counter(), time.process_time()))
    model.bits_of(log)
    clocks.append((time.perf_counter(), time.process_time()))
    names = ("learning s", "learning CPU", "scoring s", "scoring CPU")
    return {
        "events": sum(map(len, log)),
        "symbols": len(model.alphabet),
        "noise found": len(model.noise),
        **dict(zip(names, np.diff(clocks, axis=0).ravel().tolist(), strict=True)),
    }


def logs():
    for symbols, size in ((10, 100_000), (50, 100_000), (200, 100_000), (50, 1_000_000)):
        yield "random walks", wandering(symbols, size)


def table():
    measured = ((name, *alone(measure, log)) for name, log in logs())
    return [{"log": name, **row, "peak MB": peak} for name, row, peak in measured]


if __name__ == "__main__":
    show("Growth", table(), 1)
