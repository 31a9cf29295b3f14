"""Accuracy of the next step and of the next three, beside the tuned Kneser-Ney n-gram."""

import functools
import heapq
import statistics
import time

import numpy as np
from common import arguments, show, train_and_test

import activitygrammar as ag
from activitygrammar.language.ngrams import tuned_kneser_ney

LOGS = (("helpdesk", 1), ("bpic2012", 1), ("sepsis", 1), ("breakfast", 1), ("breakfast", 3))


def ngram_guesser(train, steps, prefixes):
    """The n-gram's likeliest continuation, by the same exact search as ours."""
    ngram, alphabet = tuned_kneser_ney(train), sorted(set().union(*train))
    known = {}

    def score(contexts):
        # The n-gram counts its training cases anew for each call, so it is asked in batches.
        rows = [(*context, *outcome) for context in contexts for outcome in [*zip(alphabet), ()]]
        bits, start = ngram.event_bits_of(rows), 0
        for context in contexts:
            places = start + len(context) + (len(context) + 2) * np.arange(len(alphabet) + 1)
            known[context] = [*zip([*alphabet, None], bits[places], strict=True)]
            start = places[-1] + 1

    def surprises(context):
        if context not in known:
            score([context])
        return known[context]

    score({tuple(prefix[-ngram.order :]) for prefix in prefixes})

    def guess(prefix):
        heap = [(0.0, (), False)]
        while True:
            bits, path, ends = heapq.heappop(heap)
            if ends or len(path) == steps:
                return path
            for s, more in surprises((*prefix, *path)[-ngram.order :]):
                heapq.heappush(heap, (bits + more, (*path, s) if s else path, s is None))

    return guess


def row(data, name, steps):
    train, test = train_and_test(data, name)
    model = ag.learn(train)
    asked = [(case[:i], case[i : i + steps]) for case in test for i in range(1, len(case) + 1)]

    def ours(prefix):
        return model.anticipate(prefix, steps, top=1, with_noise=True).continuations[0].steps

    found = {"log": name, "steps": steps, "prefixes": len(asked)}
    for method, guess in {
        "anticipate": ours,
        "n-gram": ngram_guesser(train, steps, [p for p, _ in asked]),
    }.items():
        guess = functools.cache(guess)
        found[method] = 100 * statistics.mean(guess(prefix) == truth for prefix, truth in asked)
    start = time.process_time()
    ahead = model.anticipate(test[0][:2])
    found["5 steps, ms"] = 1000 * ((searched := time.process_time()) - start)
    assert ahead.to_come
    return found | {"to_come, ms": 1000 * (time.process_time() - searched)}


if __name__ == "__main__":
    folder = arguments(__doc__).parse_args().data
    show("Continuations exactly right, %", [row(folder, *task) for task in LOGS], digits=1)
