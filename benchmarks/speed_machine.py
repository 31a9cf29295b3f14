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
    }
    print("| job | ms |\n|---|--:|")
    for name, job in jobs.items():
        print(f"| {name} | {1000 * seconds(job):.1f} |")


if __name__ == "__main__":
    main()
