"""Best parses of treebank sentences beside NLTK's Viterbi parser, given the same grammar."""

import math
import statistics
import time

import nltk
from common import arguments, show

from activitygrammar import Nonterminal, language


def nltk_parser(grammar):
    """NLTK's parser for `grammar`, rule for rule."""

    def theirs(symbol):
        return nltk.Nonterminal(symbol.name) if isinstance(symbol, Nonterminal) else symbol

    productions = [
        nltk.ProbabilisticProduction(theirs(r.head), map(theirs, r.body), prob=r.probability)
        for r in grammar.rules
    ]
    return nltk.ViterbiParser(nltk.PCFG(theirs(grammar.start), productions), max_time=None)


def compared(parser, words):
    """Seconds for each side, after checking that their best parses are equally probable."""
    seconds = []
    for _ in range(5):
        started = time.process_time()
        for _ in range(4):
            bits = parser.best(words).bits
        seconds.append((time.process_time() - started) / 4)
    grammar, terminals = parser.grammar_for(words)
    peer = nltk_parser(grammar)
    started = time.process_time()
    [tree] = peer.parse(terminals)
    peer_s = time.process_time() - started
    if not math.isclose(tree.prob(), 2**-bits, rel_tol=1e-9):
        raise SystemExit(f"NLTK gives {tree.prob()}, and we give {2**-bits}, for {words}.")
    return {"ours_s": statistics.median(seconds), "peer_s": peer_s}


def rows(data, lengths=(4, 7)):
    """One row for the first test sentence of each length. NLTK needs minutes for longer ones."""
    parser = language.learn_parser(language.read_trees(data / "gum" / "train.ptb.gz"))
    sentences = [tree.leaves() for tree in language.read_trees(data / "gum" / "test.ptb.gz")]
    parser.parse(["warm"])
    return [
        {
            "work": f"best parse of a treebank sentence of {length} words",
            "beside": "NLTK's Viterbi parser",
            **compared(parser, next(words for words in sentences if len(words) == length)),
        }
        for length in lengths
    ]


if __name__ == "__main__":
    options = arguments(__doc__)
    options.add_argument("--lengths", type=int, nargs="+", default=[4, 7])
    given = options.parse_args()
    table = rows(given.data, given.lengths)
    show("Treebank", [{**row, "ratio": round(row["peer_s"] / row["ours_s"])} for row in table], 4)
