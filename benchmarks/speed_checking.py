"""Checking whole logs beside r4pm's alignments, one very long case, and decoding 10,000 frames."""

import time

import numpy as np
import pandas as pd
from common import arguments, cases, events, show

import activitygrammar as ag


def both_clocks(work, repeats=3):
    """The least wall time and the least processor time that `work()` takes."""
    times = []
    for _ in range(repeats):
        wall, processor = time.perf_counter(), time.process_time()
        work()
        times.append((time.perf_counter() - wall, time.process_time() - processor))
    return np.min(times, axis=0)


def seconds(work):
    """The least processor time that `work()` takes."""
    return both_clocks(work)[1]


def beside_r4pm(data, name):
    """Both sides have learned from the whole log, and handle each distinct case once."""
    from alignments import rust_aligner

    log = list(cases(events(data, name)).values())
    model, theirs = ag.learn(log), rust_aligner(log)
    ours, peer = (both_clocks(work) for work in (lambda: ag.check(model, log), theirs))
    return [
        {
            "work": f"scoring and explaining all of {name}, {clock} time",
            "beside": "r4pm's align_variants, on the net of Ebi's Inductive Miner",
            "ours_s": ours[i],
            "peer_s": peer[i],
        }
        for i, clock in enumerate(["wall", "processor"])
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
    from uses_decoding import DETECTORS, recordings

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
    parser = arguments(__doc__)
    parser.add_argument("--no-decoding", action="store_true", help="time only the checking")
    folder = (options := parser.parse_args()).data
    show("Checking", [{**row, "ratio": row["peer_s"] / row["ours_s"]} for row in rows(folder)])
    if not options.no_decoding:
        from uses_decoding import DETECTORS

        show("Decoding 10,000 frames", [decoding(folder, detector) for detector in DETECTORS])
