"""Remaining-time error and interval coverage on three timed logs, beside two baselines.

With --validate, the test cases are left out, and the latest fifth of the rest stands in for them.
"""

import time

import numpy as np
import pandas as pd
from common import arguments, show
from sklearn.ensemble import HistGradientBoostingRegressor

import activitygrammar as ag
from activitygrammar.uses.remaining import Cues, Forecaster
from activitygrammar.uses.waits import Timeline

PUBLISHED = {"helpdesk": 4.80, "sepsis": 15.71, "bpic2012": 5.41}  # days
DAY = pd.Timedelta(days=1)


def split(events):
    """The earliest 80% of the cases with three events or more, and the rest."""
    cases = events.groupby("case", sort=False)["time"].agg(["min", "size"])
    order = cases[cases["size"] >= 3].sort_values("min", kind="stable").index
    parts = order[: int(0.8 * len(order))], order[int(0.8 * len(order)) :]
    return [events[events["case"].isin(part)] for part in parts]


def truth(events):
    """The days left after each prefix of two events or more that is not the whole case."""
    cases = events.groupby("case")
    inner = (cases.cumcount() > 0) & (cases.cumcount(ascending=False) > 0)
    return ((cases["time"].transform("max") - events["time"]) / DAY)[inner]


def baselines(train, test):
    """The predictions of the median by last step, and of gradient boosting on our cues."""
    known, steps = truth(train), list(train["activity"].unique())
    medians = known.groupby(train["activity"]).median()

    def cues(events):
        line = Timeline(events)
        return pd.DataFrame(Cues(line, steps).at(np.argsort(line.rows)), events.index)

    boosting = HistGradientBoostingRegressor(loss="absolute_error", random_state=0)
    boosting.fit(cues(train).loc[known.index], known)
    return {
        "median by last step": test["activity"].map(medians).fillna(known.median()),
        "gradient boosting": pd.Series(boosting.predict(cues(test)), test.index),
    }


def error(guesses, left):
    """The mean absolute error, over the rows of `left`."""
    return (guesses[left.index] - left).abs().mean()


def cut_off(timing, test):
    """Forecasts for the cases that are running at nine moments, without `now` and with it."""
    ends, rows = test.groupby("case")["time"].transform("max"), []
    for now in test["time"].quantile(np.arange(1, 10) / 10):
        seen = test[(test["time"] <= now) & (ends > now)]
        last = seen.drop_duplicates("case", keep="last")
        left = (ends - test["time"])[last.index]
        for way, options in [("without now", {}), ("with now", {"now": now, "unfinished": True})]:
            found = timing.forecast(seen, **options).loc[last.index]
            scores = {
                "past": last["time"] + found["remaining"] < now,
                "80% holds": left.between(found["low"], found["high"]),
                "error": (found["remaining"] - left).abs() / DAY,
            }
            rows.append(pd.DataFrame(scores).assign(way=way))
    means = pd.concat(rows).groupby("way").mean().stack()
    return {", ".join(key[::-1]): value for key, value in means.items()}


def tested(name, train, test):
    """A row of errors, one about the intervals and the time taken, and one about cut-off logs."""
    left, start = truth(test), time.process_time()
    timing = ag.learn_timing(train)
    learned = time.process_time()
    ours = error(timing.remaining(test) / DAY, left)
    seconds = {"learn, s": learned - start, "predict, s": time.process_time() - learned}
    errors = {"log": name, "prefixes": len(left), "ours": ours, "published": PUBLISHED[name]}
    errors |= {"ratio": ours / PUBLISHED[name]}
    errors |= {method: error(guesses, left) for method, guesses in baselines(train, test).items()}
    held = {"log": name}
    for coverage in (0.5, 0.8, 0.9):
        found = timing.forecast(test, coverage).loc[left.index] / DAY
        held[f"{coverage:.0%} holds"] = left.between(found["low"], found["high"]).mean()
        held[f"{coverage:.0%} width"] = (found["high"] - found["low"]).median()
    return errors, held | seconds, {"log": name} | cut_off(timing, test)


def validated(name, train):
    """The error of each size of leaf, and of the baselines, within the training cases."""
    earlier, later = split(train)
    line, left, row = Timeline(earlier), truth(later), {"log": name}
    for leaf in (10, 30, 100):
        forecaster = Forecaster.fit(line, np.arange(len(line.names)), leaf=leaf)
        new, every = Timeline(later), np.arange(len(later))
        days = forecaster.predict(new, np.array([0.5]), every)[:, 0] / DAY.total_seconds()
        row[f"leaf {leaf}"] = error(pd.Series(days, later.index[new.rows]), left)
    return row | {method: error(g, left) for method, g in baselines(earlier, later).items()}


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--validate", action="store_true", help="use no test case")
    options = parser.parse_args()
    logs = {n: split(ag.read_events(options.data / "timed" / f"{n}.csv.gz")) for n in PUBLISHED}
    if options.validate:
        show("Validation error, days", [validated(n, train) for n, (train, _) in logs.items()])
    else:
        errors, intervals, cuts = zip(*(tested(name, *logs[name]) for name in logs), strict=True)
        mean = {"log": "mean", "ratio": np.mean([row["ratio"] for row in errors])}
        show("Mean absolute error, days", [*errors, mean])
        show("Intervals, with their median widths in days", intervals)
        show("Cases that are running when the log is read", cuts)
