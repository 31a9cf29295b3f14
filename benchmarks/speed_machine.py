"""The cost of the machine and of refitting, on a grammar like that of a hospital's log."""

import time
from collections import Counter

from activitygrammar import Grammar
from activitygrammar.grammar.machine import graph_of, machine_of
from activitygrammar.grammar.refit import Lattices, run_em

TEXT = """
Sepsis  -> Triage
         & (Tests & ('liquid'?{88%} 'antibiotics')?{78%} & 'ward'*{~1.1} & 'intensive'*{~0.1})
           ('release' 'return'?{40%})?{74%}
Triage  -> 'registration' 'triage' 'sepsis triage'
Tests   -> 'CRP'+{~3.2} & 'leucocytes'+{~3.3} & 'lactic acid'*{~1.4}
"""
SPEEDS = [1, 2, 3, 5, 7, 10, 20, 30, 50, 70, 100, 200, 300, 500, 700, 1000, 1]
WIDE = "S -> " + " & ".join(f"'{i}'? @{speed}" for i, speed in enumerate(SPEEDS))


def seconds(job):
    """The least CPU time of five runs, each on a grammar that has no states yet."""
    times = []
    for _ in range(5):
        grammar, start = Grammar.from_text(TEXT), time.process_time()
        job(grammar)
        times.append(time.process_time() - start)
    return min(times)


def main():
    grammar = Grammar.from_text(TEXT)
    tally = Counter(grammar.sample(700))
    paths = Lattices(graph := graph_of(grammar), tally)
    jobs = {
        "all the moves of 1,000 new states": lambda g: [*map(machine_of(g).moves, range(1000))],
        "`bits` of every case": lambda g: [*map(g.bits, tally)],
        "`parse` of every case": lambda g: [*map(g.parse, tally)],
        "`fit`, one round with its lattices": lambda g: run_em(g, tally, rounds=1),
        "the expected counts of each later round": lambda _: paths.expect(graph),
        "`predict_next` after two events, 17 optional strands with speeds up to 1,000": lambda _: (
            Grammar.from_text(WIDE).predict_next(["15", "3"])
        ),
    }
    print("| job | ms |\n|---|--:|")
    for name, job in jobs.items():
        print(f"| {name} | {1000 * seconds(job):.1f} |")


if __name__ == "__main__":
    main()
