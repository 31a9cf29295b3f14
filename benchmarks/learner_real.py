"""The default learner on the 14 real sets: prediction, the grammar, and injected noise."""

import functools
import itertools
import math
import statistics

import numpy as np
import pandas as pd
import pm4py
from common import arguments, show, train_and_test
from pm4py.statistics.chaotic_activities.variants.niek_sidorova import chaotic_metrics

import activitygrammar as ag
from activitygrammar.paper.noise import edit_once

INJECTED = ("injected 1", "injected 2", "injected 3")


def inductive_miner(cases):
    rows = [(str(n), symbol) for n, case in enumerate(cases) for symbol in case]
    log = pd.DataFrame(rows, columns=["case:concept:name", "concept:name"])
    log["time:timestamp"] = pd.to_datetime(range(len(log)), unit="s", utc=True)
    return log, lambda: pm4py.discover_process_tree_inductive(log)


def nodes(tree):
    return [tree, *(node for child in tree.children for node in nodes(child))]


def acceptor(root):
    """Whether a process tree allows a case. No label occurs twice in the miner's trees."""
    labels = {id(node): {n.label for n in nodes(node)} for node in nodes(root)}
    by_id = {id(node): node for node in nodes(root)}

    @functools.cache
    def allows(node, case):
        tree = by_id[node]
        children, operator = [id(child) for child in tree.children], str(tree.operator)
        if not children:
            return case == ((tree.label,) if tree.label else ())
        if not set(case) <= labels[node]:
            return False
        if operator == "X":
            return any(allows(child, case) for child in children)
        if operator == "*":
            return loops(children, case)
        parts = [tuple(s for s in case if s in labels[child]) for child in children]
        in_order = operator == "+" or tuple(itertools.chain(*parts)) == case
        return in_order and all(map(allows, children, parts))

    def loops(children, case):
        reached = [(0, False)]  # events consumed, and whether the body has just run
        for start, ran in reached:
            for child in children[1:] if ran else children[:1]:
                for end in range(start, len(case) + 1):
                    if end > start and case[end - 1] not in labels[child]:
                        break
                    if (end, not ran) not in reached and allows(child, case[start:end]):
                        reached.append((end, not ran))
        return (len(case), True) in reached

    return lambda case: allows(id(root), tuple(case))


def prediction_and_grammar(name, train, test, best_kn):
    model, rng = ag.learn(train), np.random.default_rng(0)
    bits = sum(map(model.bits, test)) / sum(len(case) + 1 for case in test)
    corrupted = [edit_once(case, model.corpus.alphabet, rng) for case in test]
    tree = inductive_miner(train)[1]()

    def ours(case):
        return math.isfinite(model.grammar.bits([s for s in case if s not in model.noise]))

    row = {"set": name, "bits": bits, "÷ Kneser-Ney": bits / best_kn}
    for who, size, accepts in [
        ("", {"rules": len(model.grammar.rules)}, ours),
        ("miner ", {"miner nodes": len(nodes(tree))}, acceptor(tree)),
    ]:
        row |= size
        row[f"{who}accepts %"] = round(100 * statistics.mean(map(accepts, test)))
        row[f"{who}rejects %"] = round(100 - 100 * statistics.mean(map(accepts, corrupted)))
    return row


def injection(train, rate):
    cases = ag.corrupt(train, insert=rate, symbols=INJECTED, seed=2026)
    model = ag.learn(cases)
    counts = model.corpus.occurrences
    findable = {s for s in INJECTED if counts.get(s, 0) >= 12}
    common = {s for s, n in counts.items() if n >= 30 and s not in INJECTED}
    ranking = chaotic_metrics([list(case) for case in cases])
    chaotic = {row["activity"] for row in ranking[: len(INJECTED)]}
    edges = [{case[edge] for case in train} for edge in (0, -1)]
    return {
        "injected": len(findable),
        "found": len(findable & model.noise),
        "in pm4py's top 3": len(findable & chaotic),
        "original": len(common),
        "called noise": len(common & model.noise),
        "original in pm4py's top 3": len(common & chaotic),
        "first or last called noise": sum(len(e) == 1 and e <= model.noise for e in edges),
    }


if __name__ == "__main__":
    data = arguments(__doc__).parse_args().data
    best_kn = pd.read_csv(data / "heldout_bits.csv", index_col=0)["best_kn"]
    sets = {name: train_and_test(data, name) for name in best_kn.index}
    rows = [prediction_and_grammar(name, *sets[name], best_kn[name]) for name in sets]
    show("Prediction and the grammar", rows)
    print(f"\nGeometric mean: {statistics.geometric_mean(r['÷ Kneser-Ney'] for r in rows):.3f}")
    totals = [
        {"rate": rate, **pd.DataFrame(injection(train, rate) for train, _ in sets.values()).sum()}
        for rate in (0.02, 0.1, 0.3)
    ]
    show("Injected noise", totals)
