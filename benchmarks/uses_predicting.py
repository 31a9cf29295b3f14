"""Accuracy of the next step and of the next three, beside the tuned Kneser-Ney n-gram."""

import functools
import heapq
import statistics
import time

from common import arguments, show, train_and_test

import activitygrammar as ag
from activitygrammar.language.ngrams import tuned_kneser_ney

LOGS = (("helpdesk", 1), ("bpic2012", 1), ("sepsis", 1), ("breakfast", 1), ("breakfast", 3))


def ngram_guesser(train, steps):
    """The n-gram's likeliest continuation, by the same exact search as ours."""
    ngram, alphabet = tuned_kneser_ney(train), sorted(set().union(*train))

    @functools.cache
    def surprises(context):
        # One call scores every outcome: each follows its own copy of a full context.
        if len(context) < ngram.order:
            bits = [ngram.event_bits((*context, s))[-2] for s in alphabet]
        else:
            row = [event for s in alphabet for event in (*context, s)]
            bits = ngram.event_bits(row)[len(context) :: len(context) + 1]
        return [*zip(alphabet, bits, strict=True), (None, ngram.event_bits(context)[-1])]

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
    for method, guess in {"anticipate": ours, "n-gram": ngram_guesser(train, steps)}.items():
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
