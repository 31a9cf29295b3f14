"""The default learner beside Ebi, on unusual logs, and as whole commands.

With --release, a folder that holds an earlier version of the package, that is timed in turn too.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from common import arguments, cases, events, show
from growth import wandering

import activitygrammar as ag

REAL = ("bpic2012", "sepsis", "helpdesk")


def clocks():
    """Wall time, and the processor time of this process and its children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    spent = time.process_time() + children.ru_utime + children.ru_stime
    return np.array([time.perf_counter(), spent])


def timed(work):
    start = clocks()
    work()
    return (clocks() - start).tolist()


def learning(log):
    return lambda: ((model := ag.learn(log)).grammar, model.bits(log[0]))


def mining(log):
    import ebi
    from alignments import event_log
    from pm4py.objects.log.exporter.xes.exporter import serialize

    xes = serialize(event_log(log)).decode()
    return lambda: ebi.discover_non_stochastic_inductive_miner_infrequent(xes, "0.2")


def tiny_classes():
    """200 classes of three cases: eight steps of twenty, each lost one time in ten."""
    rng = np.random.default_rng(0)
    plans = rng.integers(20, size=(200, 8)).repeat(3, axis=0)
    log = [[f"step{i}" for i in plan if rng.random() > 0.1] for plan in plans]
    return lambda: ag.learn_classifier(log, [i // 3 for i in range(len(log))])


def learning_and_scoring(joined):
    log = wandering(50, 120_000)
    log = [[step for case in log for step in case]] if joined else log
    return lambda: ag.learn(log).bits_of(log)


def real(data, name):
    return list(cases(events(data, name)).values())


def prepared(job, data):
    """The work that `job` names, ready to be called."""
    if job in REAL:
        return learning(real(data, job))
    return {
        "1,000 symbols in 40,000 events": lambda: learning(wandering(1000, 40_000)),
        "a million events": lambda: learning(wandering(50, 1_000_000)),
        "200 tiny classes": tiny_classes,
    }[job]()


def python(folder, cache, *words):
    """What Python prints, with the package of `folder` and the kernels in `cache`."""
    settings = os.environ | {"PYTHONPATH": str(folder), "NUMBA_CACHE_DIR": str(cache)}
    command = [sys.executable, *map(str, words)]
    return subprocess.run(command, env=settings, cwd=cache, capture_output=True, check=True).stdout


def row(work, ours, beside=None, peer=(None, None)):
    sides = {"ours_s": ours[0], "ours_cpu": ours[1], "peer_s": peer[0], "peer_cpu": peer[1]}
    return {"work": work, "beside": beside, **sides}


def compared(data, versions, small):
    """`versions` has a call of `python` for this version, and perhaps one for the release."""

    def command(*words):
        return [timed(partial(run, "-m", "activitygrammar", *words)) for run in versions]

    def job(name):
        return [json.loads(run(__file__, "--data", data, "--job", name)) for run in versions]

    def beside_release(work, times):
        return row(work, times[0], *(("the release", times[1]) if times[1:] else ()))

    yield beside_release("`learn --example`, the first time", command("learn", "--example"))
    yield beside_release("`learn --example`", command("learn", "--example"))
    command("learn", small, "-o", "small.agm")
    checks = [command("check", "small.agm", small) for _ in range(4)]
    yield beside_release("`check` on 300 events, the first time", checks[0])
    yield beside_release("`check` on 300 events", np.min(checks, axis=0).tolist())
    for name in REAL:
        times = job(name)
        yield beside_release(f"learning {name}", times)
        yield row(f"learning {name}", times[0], "Ebi", timed(mining(real(data, name))))
    command("report", small, "-o", "small.html")
    sepsis = data / "sequences" / "sepsis.csv"
    yield beside_release("`report` on Sepsis", command("report", sepsis))
    yield beside_release("`learn -o` on Sepsis", command("learn", sepsis, "-o", "sepsis.agm"))
    checks = [command("check", "sepsis.agm", sepsis) for _ in range(3)]
    yield beside_release("`check` on Sepsis", np.min(checks, axis=0).tolist())
    for name in ("200 tiny classes", "a million events", "1,000 symbols in 40,000 events"):
        yield beside_release(f"learning {name}", job(name))
    ag.learn(ag.datasets.visits()).bits([])
    one, many = (timed(learning_and_scoring(joined)) for joined in (True, False))
    yield row("learning and scoring one case of 120,000 events", one, "many cases", many)


def rows(data, release=None):
    folders, data = [Path(ag.__file__).parents[1], *([release] if release else [])], data.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        events(data, "helpdesk").head(300).to_csv(small := Path(scratch, "small.csv"), index=False)
        versions = [partial(python, f.resolve(), tempfile.mkdtemp(dir=scratch)) for f in folders]
        found = []
        for one in compared(data, versions, small):
            print(one, file=sys.stderr)
            found.append(one)
        return found


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--release", type=Path, help="the folder of an earlier version")
    parser.add_argument("--job", help="time only this job, and print its two times")
    options = parser.parse_args()
    if options.job:
        learning(wandering(10, 2000))()  # loads the kernels
        print(timed(prepared(options.job, options.data)))
    else:
        show("Learning", rows(options.data, options.release))
