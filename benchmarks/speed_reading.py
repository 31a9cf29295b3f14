"""Reading BPI 2012 as XES beside rust4pm, as CSV beside pandas, and with AM/PM beside ISO times."""

import tempfile
import time
from pathlib import Path

import pandas as pd
from common import arguments, cases, show

import activitygrammar as ag

EVENTS = 262_200  # as in the published file, which also has the starts of steps


def write_xes(log, path):
    """`log`, repeated up to `EVENTS`, with the layout and attributes of the published XES file."""
    again = log.assign(case=log["case"] + "b")
    with path.open("w") as file:
        file.write('<?xml version="1.0" encoding="UTF-8" ?>\n<log xes.version="1.0">\n')
        for name, rows in pd.concat([log, again])[:EVENTS].groupby("case", sort=False):
            file.write(
                f'\t<trace>\n\t\t<date key="REG_DATE" value="{rows["timestamp"].iloc[0]}"/>\n'
                f'\t\t<string key="concept:name" value="{name}"/>\n'
                f'\t\t<string key="AMOUNT_REQ" value="{500 * len(rows)}"/>\n'
            )
            file.writelines(
                f'\t\t<event>\n\t\t\t<string key="org:resource" value="{10_000 + row % 68}"/>\n'
                '\t\t\t<string key="lifecycle:transition" value="COMPLETE"/>\n'
                f'\t\t\t<string key="concept:name" value="{activity}"/>\n'
                f'\t\t\t<date key="time:timestamp" value="{when}"/>\n\t\t</event>\n'
                for row, _, activity, when in rows.itertuples()
            )
            file.write("\t</trace>\n")
        file.write("</log>\n")


def with_pandas(path):
    """The cases of a CSV file in the file's order: pandas parses no times, and checks nothing."""
    return cases(pd.read_csv(path, dtype=str, keep_default_na=False))


def beside(work, rival, ours, peer, repeats=5):
    """The least wall and processor seconds of two functions, run in turn."""
    spent = []
    for _ in range(repeats):
        for side, function in (("ours", ours), ("peer", peer)):
            wall, processor = time.perf_counter(), time.process_time()
            function()
            spent.append((side, time.perf_counter() - wall, time.process_time() - processor))
    wall, processor = pd.DataFrame(spent).groupby(0).min().T.to_dict("records")
    return {
        "work": work,
        "beside": rival,
        "ours_s": wall["ours"],
        "peer_s": wall["peer"],
        "ours ÷ peer": wall["ours"] / wall["peer"],
        "by processor time": processor["ours"] / processor["peer"],
    }


def compared(data, folder):
    """Each comparison, after checking that both sides read the same."""
    from r4pm.df import import_xes

    log = pd.read_csv(data / "timed" / "bpic2012.csv.gz", dtype=str)
    xes, timed, iso, pm = (folder / name for name in ("a.xes", "a.csv", "iso.csv", "pm.csv"))
    plain = data / "sequences" / "bpic2012.csv"
    write_xes(log, xes)
    log.to_csv(timed, index=False)
    clock = pd.to_datetime(log["timestamp"].str[:19])
    log.assign(timestamp=clock).to_csv(iso, index=False)
    log.assign(timestamp=clock.dt.strftime("%m/%d/%Y %I:%M:%S %p")).to_csv(pm, index=False)

    def ours(path):
        return lambda: ag.read_sequences(path)

    assert sum(map(len, ours(xes)().values())) == len(import_xes(str(xes))[0])
    assert ours(plain)() == with_pandas(plain)
    assert ours(pm)() == ours(iso)()
    return [
        beside("reading XES", "r4pm", ours(xes), lambda: import_xes(str(xes))),
        beside("reading CSV", "pandas", ours(plain), lambda: with_pandas(plain)),
        beside("the same, with times", "pandas", ours(timed), lambda: with_pandas(timed)),
        beside("the same, with AM and PM", "ISO times", ours(pm), ours(iso)),
    ]


def rows(data):
    """The comparisons, on files that are written for them."""
    with tempfile.TemporaryDirectory() as folder:
        return compared(data, Path(folder))


if __name__ == "__main__":
    show("Reading", rows(arguments(__doc__).parse_args().data))
