"""How many regions each parser handles in ten seconds of CPU, under rules and under context."""

import time
from dataclasses import replace
from functools import cache

import matplotlib.pyplot as plt
import numpy as np
from common import arguments, show
from patchwork_data import pictures
from scipy.special import softmax

import activitygrammar as ag
from activitygrammar import patchwork
from activitygrammar.base.style import PALETTE
from activitygrammar.patchwork.images.graph import scene_of
from activitygrammar.patchwork.images.regions import segment, to_lab
from activitygrammar.patchwork.parsing.exact import annealed_runs, blind_draws, solve
from activitygrammar.patchwork.parsing.puzzles import rule_puzzle

SECONDS = 10
SIZES = (5, 10, 20, 40, 75, 150, 300, 600, 1200, 2400)
PARSERS = {
    "slides-network": "plain network search",
    "network": "bounded network search",
    "slides-monte-carlo": "slides' sampler",
    "monte-carlo": "annealed sampler",
    "exact": "exact",
}


def rule_puzzles():
    """Generated landscapes in n regions, with noisy evidence and rules of up to two neighbours."""
    land = patchwork.landscapes(15, type="farmland", size=256)

    def scene(i, n, evidence):
        regions, _ = segment(to_lab(land.images[i]), n)
        tally = np.zeros((regions.max() + 1, len(land.classes)))
        np.add.at(tally, (regions, land.masks[i]), 1)
        truth = np.eye(len(land.classes))[tally.argmax(axis=1)]
        return scene_of(regions, evidence(truth), land.classes)

    rules = patchwork.learn_rules([scene(i, 40, lambda t: t) for i in range(3, 15)], longest=2)

    def puzzle(n, i):
        noise = np.random.default_rng(i).normal
        return rule_puzzle(scene(i, n, lambda t: softmax(2 * t + noise(size=t.shape), 1)), rules)

    return puzzle


def context_puzzles(model, images):
    """Aerial images in n regions, under a learned model."""

    def puzzle(n, i):
        finer = replace(model, cutting=replace(model.cutting, regions=n))
        return finer.see(images[i]).parse().field.puzzle(model.classes)

    return puzzle


def timed(puzzle, method, patience):
    """The CPU seconds to a proved optimum, and its bits."""
    start = time.process_time()
    try:
        parse = solve(puzzle, method, seconds=patience)
    except patchwork.OutOfBudget:
        return np.inf, None
    return (time.process_time() - start, parse.bits) if parse.proved else (np.inf, None)


def time_to_reach(puzzle, method, optimum):
    """The CPU seconds until a sampler first holds the `optimum`."""
    if method == "monte-carlo":
        found = (np.inf if best is None else puzzle.bits(best) for _, best in annealed_runs(puzzle))
    else:
        found = (bits for bits, _ in blind_draws(puzzle, np.random.default_rng(0)))
    start = time.process_time()
    for bits in found:
        spent = time.process_time() - start
        if spent > SECONDS or bits < optimum + 1e-6:
            return spent


def growth(make, patience):
    """For each parser and size, the middle time of three scenes, up to the first failure."""
    make = cache(make)
    exact = cache(lambda n, i: timed(make(n, i), "exact", 2 * patience))

    def seconds(method, n, i):
        if method.endswith("network"):
            return timed(make(n, i), method, patience)[0]
        spent, optimum = exact(n, i)
        if method == "exact" or optimum is None:
            return spent
        return time_to_reach(make(n, i), method, optimum)

    curves = {method: {} for method in PARSERS}
    for method, curve in curves.items():
        for n in SIZES:
            times = [seconds(method, n, i) for i in (0, 1)]
            if (
                min(times) > SECONDS
                or (middle := np.median([*times, seconds(method, n, 2)])) > SECONDS
            ):
                break
            curve[n] = float(middle)
        print(method, {n: round(spent, 3) for n, spent in curve.items()}, flush=True)
    return curves


def plot(results, path):
    figure, axs = plt.subplots(
        1, 2, figsize=(9, 3.6), sharex=True, sharey=True, layout="constrained"
    )
    for ax, (title, curves) in zip(axs, results.items(), strict=True):
        for (method, curve), colour, marker in zip(curves.items(), PALETTE, "vo^sD", strict=False):
            ax.loglog(
                list(curve),
                list(curve.values()),
                color=colour,
                marker=marker,
                ms=4,
                label=PARSERS[method],
            )
        ax.axhline(SECONDS, color="0.6", linestyle=":")
        ax.set(title=title, xlabel="regions")
        ax.spines[["top", "right"]].set_visible(False)
    axs[0].set_ylabel("CPU seconds to the optimum")
    figure.legend(
        *axs[0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=5,
        frameon=False,
        fontsize=9,
    )
    figure.savefig(path, dpi=100)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--model", required=True, help="saved by patchwork_speed.py --model")
    parser.add_argument("--plot", help="a PNG file to draw")
    parser.add_argument(
        "--patience",
        type=float,
        default=SECONDS,
        help="seconds by the clock; more on a busy machine",
    )
    options = parser.parse_args()
    patchwork.parse(*patchwork.slides_example(), "monte-carlo")  # Compile before timing.
    images = list(pictures(options.data, "dubai")[1].query("split == 'test'")["image"])
    workloads = {
        "picture rules": rule_puzzles(),
        "learned context": context_puzzles(ag.load(options.model), images[4::9]),
    }
    results = {name: growth(make, options.patience) for name, make in workloads.items()}
    rows = [
        {"parser": title, **{name: max(results[name][method], default=0) for name in results}}
        for method, title in PARSERS.items()
    ]
    show(f"Regions handled in {SECONDS} s", rows)
    if options.plot:
        plot(results, options.plot)


if __name__ == "__main__":
    main()
