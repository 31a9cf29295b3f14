"""Checking Sepsis's test cases beside pm4py's alignments, and decoding 10,000 frames."""

import time
from functools import partial

import pandas as pd
from common import arguments, show, train_and_test
from uses_decoding import DETECTORS, recordings

import activitygrammar as ag


def seconds(work, repeats=3):
    """The least processor time that `work()` takes."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def rows(data, forms=("process tree", "Petri net")):
    """Both sides have learned from the training cases, and handle each distinct test case once."""
    from alignments import fitness, mined

    train, test = train_and_test(data, "sepsis")
    model, tree = ag.learn(train), mined(train)
    fitness(tree, test[:1])
    return [
        {
            "work": f"scoring and explaining Sepsis's {len(test)} test cases",
            "beside": f"pm4py's alignments with the Inductive Miner's {form}",
            "ours_s": seconds(lambda: ag.check(model, test)),
            "peer_s": seconds(partial(fitness, tree, test, form == "Petri net"), repeats=1),
        }
        for form in forms
    ]


def decoding(data, detector, frames=10_000):
    """A long routine of many steps, and one video at a high frame rate."""
    videos = recordings(data, DETECTORS[detector])
    first, truths = videos[0], [video.truth for video in videos[1:]]
    joined = pd.concat([video.detections for video in videos] * 2)[:frames]
    rate = -(-frames // len(first.truth))
    slowed = first.detections.loc[first.detections.index.repeat(rate)][:frames]
    usual = ag.learn_decoder(truths)
    fine = ag.learn_decoder([[label for label in truth for _ in range(rate)] for truth in truths])
    return {
        "detector": detector,
        "videos end to end, s": seconds(lambda: usual.decode(joined, first.scores)),
        "one video with its frames repeated, s": seconds(lambda: fine.decode(slowed, first.scores)),
    }


if __name__ == "__main__":
    folder = arguments(__doc__).parse_args().data
    show("Decoding 10,000 frames", [decoding(folder, detector) for detector in DETECTORS])
    show("Checking", [{**row, "ratio": row["peer_s"] / row["ours_s"]} for row in rows(folder)])
