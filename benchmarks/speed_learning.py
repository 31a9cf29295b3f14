"""The default learner beside the Inductive Miner, and the bundled example as a whole process."""

import os
import subprocess
import sys
import tempfile
import time

from common import arguments, cases, events, show
from learner_real import inductive_miner

import activitygrammar as ag


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def example(cache):
    command = [sys.executable, "-m", "activitygrammar", "learn", "--example"]
    subprocess.run(
        command, env=os.environ | {"NUMBA_CACHE_DIR": cache}, capture_output=True, check=True
    )


def rows(data):
    log = list(cases(events(data, "bpic2012")).values())
    ag.learn(log[:50])
    with tempfile.TemporaryDirectory() as cache:
        cold, warm = (seconds(lambda: example(cache)) for _ in range(2))
    return [
        {
            "work": "learning bpic2012, noise search included",
            "beside": "pm4py's Inductive Miner",
            "ours_s": seconds(lambda: ag.learn(log)),
            "peer_s": seconds(inductive_miner(log)[1]),
        },
        {"work": "the bundled example as a whole process, first time", "ours_s": cold},
        {"work": "the bundled example as a whole process, warm", "ours_s": warm},
    ]


if __name__ == "__main__":
    show("Learning", rows(arguments(__doc__).parse_args().data))
