"""Checking whole logs beside r4pm's alignments, one very long case, and decoding 10,000 frames."""

import time

import numpy as np
import pandas as pd
from common import arguments, cases, events, show
from uses_decoding import DETECTORS, recordings

import activitygrammar as ag


def seconds(work, repeats=3, clock=time.process_time):
    """The least time that `work()` takes: processor time, unless another `clock` is given."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def beside_r4pm(data, name):
    """Both sides have learned from the whole log, and handle each distinct case once."""
    from alignments import rust_aligner

    log = list(cases(events(data, name)).values())
    model, theirs = ag.learn(log), rust_aligner(log)
    return [
        {
            "work": f"scoring and explaining all of {name}, {kind} time",
            "beside": "r4pm's align_variants, on the net of Ebi's Inductive Miner",
            "ours_s": seconds(lambda: ag.check(model, log), 5, clock),
            "peer_s": seconds(theirs, 5, clock),
        }
        for kind, clock in [("wall", time.perf_counter), ("processor", time.process_time)]
    ]


def long_case(faults, size=120_000):
    """A share `faults` of the events is lost, and as many are inserted."""
    work = ag.Grammar.from_text(
        "Work -> ('open' Task ('send' | 'print') 'close')+{~4}\n"
        "Task -> ('type'+ 'save')+ & 'read'* 'note'? & 'call'?"
    )
    model, drawn = ag.learn(work.sample(500)), work.sample(size // 20, seed=1)
    drawn = ag.corrupt(drawn, insert=faults, delete=faults, symbols=work.terminals, seed=0)
    many = drawn[: np.searchsorted(np.cumsum([len(case) for case in drawn]), size)]
    one = [step for case in many for step in case]
    return {
        "work": f"checking one case of {size:,} events, with {2 * faults:.0%} of them faulty",
        "beside": f"the same events as {len(many):,} cases",
        "ours_s": seconds(lambda: ag.check(model, [one])),
        "peer_s": seconds(lambda: ag.check(model, many)),
    }


def rows(data):
    peers = [row for name in ("sepsis", "bpic2012") for row in beside_r4pm(data, name)]
    return [*peers, long_case(0.0), long_case(0.01)]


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
