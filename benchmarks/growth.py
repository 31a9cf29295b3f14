"""How the default learner's time and memory grow with events and with symbols."""

import itertools
import time

import numpy as np
from common import alone, arguments, cases, events, show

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
    ag.learn([["warm", "up"]] * 20)
    start = time.perf_counter()
    model = ag.learn(log)
    learned = time.perf_counter()
    for case in log:
        model.bits(case)
    return {
        "events": sum(map(len, log)),
        "symbols": len(model.corpus.alphabet),
        "noise found": len(model.noise),
        "learning s": learned - start,
        "scoring s": time.perf_counter() - learned,
    }


def logs(data):
    real = cases(events(data, "sepsis"))
    model = ag.learn(real)
    yield "bpic2012", list(cases(events(data, "bpic2012")).values())
    for times in (1, 10, 100):
        yield f"sampled from Sepsis's model, × {times}", model.sample(times * len(real), seed=times)
    for symbols in (10, 50, 100, 200):
        yield "random walks", wandering(symbols, 100_000)
    yield "random walks", wandering(50, 1_000_000)
    yield "one random walk", wandering(50, 100_000, length=85_000)


def table(data):
    measured = ((name, *alone(measure, log)) for name, log in logs(data))
    return [{"log": name, **row, "peak MB": peak} for name, row, peak in measured]


if __name__ == "__main__":
    show("Growth", table(arguments(__doc__).parse_args().data), 1)
