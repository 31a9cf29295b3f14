"""Dense anticipation on 50 Salads and Breakfast, by the protocol of Abu Farha and others (2018)."""

import tempfile
from collections import Counter
from functools import cache, lru_cache
from itertools import product

import numpy as np
from common import events, show
from uses_decoding import Recording, decoders, frames, mstcn, options

from activitygrammar.decoding import decoder as stages
from activitygrammar.decoding.anticipation import elected, filling, stretched
from activitygrammar.decoding.evidence import evidence

OBSERVED, AHEAD, OTHERS = (0.2, 0.3), (0.1, 0.2, 0.3, 0.5), (1.0, 3.0, 10.0)


def mean_over_classes(videos, predict, observed, ahead):
    """The mean recall of the labels in the frames ahead, pooled over `videos`."""
    right, every = Counter(), Counter()
    for video in videos:
        now, count = (int(share * len(video.truth)) for share in (observed, ahead))
        truth, found = video.truth[now : now + count], predict(video, now, count)
        every.update(truth)
        right.update(a for a, b in zip(truth, found, strict=True) if a == b)
    return 100 * np.mean([right[label] / every[label] for label in every])


def by_fold(videos):
    return {f: [v for v in videos if v.fold == f] for f in sorted({v.fold for v in videos})}


@lru_cache(maxsize=300)
def simulation(decoder, seen, reach):
    """The recording that begins with the labels `seen`, and its futures."""
    begun = stages.Recording(decoder, evidence(seen, decoder.labels), 1, finished=False)
    past = stages.decoded_freely(begun) if seen else np.zeros(0, int)
    return begun, stages.simulated(begun, past, reach, seed=0)


def voted(decoder, seen, count, total, others, known=True):
    """The stages of `decoder.anticipate`, with one simulation for all horizons and constants."""
    (begun, futures), now = simulation(decoder, tuple(seen), total), len(seen)
    usual = simulation(decoder, (), 2 * int(decoder.totals.sum()))[1]
    elsewhere = others * filling(usual, now, now + count, len(decoder.labels)).mean(axis=0)
    size = len(decoder.labels)
    futures, weights = stretched(futures, total - now) if known else (futures, 1)
    worth = weights / (filling(futures, 0, count, size) + elsewhere + 1)
    found = elected(futures, worth, count, max(1, begun.block // 2))
    return [decoder.labels[label] for label in found.tolist()]


def best_others(videos, decoder, fold):
    """The vote's constant that is best on every second video of the folds other than `fold`."""
    training = by_fold([video for video in videos if video.fold != fold][::2]).values()

    def merit(others):
        def predict(video, now, count):
            return voted(decoder, video.truth[:now], count, len(video.truth), others)

        return sum(mean_over_classes(f, predict, 0.3, a) for f in training for a in (0.1, 0.5))

    return max(OTHERS, key=merit)


def methods(videos, without):
    """Each way to label the `count` frames after the first `now`, from the other folds alone."""
    others = {fold: best_others(videos, without(fold), fold) for fold in by_fold(videos)}
    print(f"\nThe training folds choose {others}")

    @cache
    def outlines(fold):
        training = [video.truth for video in videos if video.fold != fold]
        return np.array([resampled(truth, 1000) for truth in training])

    def resampled(labels, count):
        return [labels[int(at)] for at in np.arange(count) * len(labels) / count]

    def nearest(video, now, count):
        known, (a, b) = outlines(video.fold), (1000 * n // len(video.truth) for n in (now, count))
        best = (known[:, :a] == resampled(video.truth[:now], a)).sum(axis=1).argmax()
        return resampled(known[best, a : a + b], count)

    def ours(source, known):
        def predict(v, now, count):
            seen = getattr(v, source)[:now]
            return voted(without(v.fold), seen, count, len(v.truth), others[v.fold], known)

        return predict

    def public(**given):
        return lambda v, now, count: without(v.fold).anticipate(v.truth[:now], count, **given)

    yield "the last label goes on", lambda v, now, count: [v.truth[now - 1]] * count
    yield "nearest training video, length known", nearest
    yield "true labels, length known", ours("truth", known=True)
    yield "true labels, length unknown", ours("truth", known=False)
    yield "true labels, defaults", public()
    if videos[0].raw != videos[0].truth:
        yield "true labels, balanced=False", public(balanced=False)
        yield "MS-TCN's labels, length known", ours("raw", known=True)


def rows(videos, without):
    """Each method's score in each setting, averaged over the folds, and on the first fold alone."""
    folds, settings = by_fold(videos).values(), list(product(OBSERVED, AHEAD))
    for method, predict in methods(videos, without):
        scores = np.array([[mean_over_classes(f, predict, *s) for s in settings] for f in folds])
        names = [f"{observed:.0%} + {ahead:.0%}" for observed, ahead in settings]
        first = " / ".join(f"{score:.1f}" for score in scores[0, -len(AHEAD) :])
        yield {
            "method": method,
            **dict(zip(names, scores.mean(axis=0), strict=True)),
            "first fold, 30%": first,
        }


def breakfast(data):
    cases = events(data, "breakfast").groupby("case")
    return [Recording(rows["fold"].iloc[0], frames(rows), frames(rows)) for _, rows in cases]


if __name__ == "__main__":
    sets = {"MS-TCN": mstcn, "Breakfast": breakfast}
    given = options(__doc__, [*sets])
    with tempfile.TemporaryDirectory() as scratch:
        for name in given.only:
            videos = sets[name](given.data)
            show(name, list(rows(videos, decoders(videos, name, given.cache or scratch))), digits=1)
