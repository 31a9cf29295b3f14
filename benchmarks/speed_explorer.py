"""How long after a toggle the explorer has new scores. The browser's drawing is not included."""

import statistics
import time

from common import arguments, cases, events, show

import activitygrammar as ag


def latencies(sequences, method):
    """Seconds for each symbol's toggle. Clicks pile up, so a grammar is being learned meanwhile."""
    explorer, seconds = ag.explore(sequences, method=method), []
    explorer.wait()
    for toggle in explorer.toggles.values():
        start = time.perf_counter()
        toggle.value = not toggle.value
        seconds.append(time.perf_counter() - start)
        if f"{explorer.model.scorer.bits(explorer.model.informative):.2f}" not in (
            explorer.scores.value
        ):
            raise SystemExit("The scores on screen are stale.")
        time.sleep(0.1)
    explorer.wait()
    return seconds


def rows(data):
    """The slowest and the median toggle on each log. There is no peer."""
    logs = {"S2": ag.datasets.s2(), "C2": ag.datasets.c2()}
    logs |= {name.title(): cases(events(data, name)) for name in ("sepsis", "breakfast")}
    times = {(n, m): latencies(log, m) for n, log in logs.items() for m in ("channel", "paper")}
    return [
        {
            "work": f"new scores after the slowest toggle, {name}, {method} score",
            "ours_s": max(seconds),
            "median_s": statistics.median(seconds),
        }
        for (name, method), seconds in times.items()
    ]


if __name__ == "__main__":
    show("The explorer", rows(arguments(__doc__).parse_args().data))
