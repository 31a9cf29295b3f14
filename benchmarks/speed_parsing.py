"""The chart beside NLTK's Viterbi parser and genlm-grammar's parsers, warm and on one core."""

import math
import statistics
import time

import nltk
from common import arguments, show
from genlm.grammar import CFG, Float
from genlm.grammar.parse import cky, earley, earley_rescaled

import activitygrammar as ag

GRAMMARS = {
    "an ambiguous activity grammar": """
        Day -> Day Day [0.3] | Visit [0.5] | Noise [0.2]
        Visit -> 'door' Work 'door' [0.7] | 'door' Work Noise 'door' [0.3]
        Work -> Work Work [0.3] | 'computer' [0.3] | 'computer' 'printer' [0.2] | Noise [0.2]
        Noise -> Noise Noise [0.3] | 'desk' [0.4] | 'shelf' [0.3]
    """,
    "a small grammar of English": """
        S -> NP VP [0.8] | S 'and' S [0.2]
        NP -> Det N [0.5] | NP PP [0.25] | NP 'and' NP [0.1] | 'she' [0.15]
        VP -> V NP [0.55] | VP PP [0.25] | V [0.1] | V 'that' S [0.1]
        PP -> P NP [1.0]
        Det -> 'the' [0.6] | 'a' [0.4]
        N -> Adj N [0.2] | 'finch' [0.3] | 'song' [0.3] | 'saw' [0.2]
        Adj -> 'small' [0.5] | 'loud' [0.5]
        V -> 'saw' [0.5] | 'heard' [0.5]
        P -> 'with' [0.5] | 'near' [0.5]
    """,
}


def inputs(grammar, length=50, count=5):
    """The first `count` samples of exactly `length` symbols."""
    return [sample for sample in grammar.sample(20_000) if len(sample) == length][:count]


def timed(work, sequences, repeats):
    """Each sequence's result, and the median over `repeats` of the CPU seconds for a sequence."""
    work(sequences[0])
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        results = [work(sequence) for sequence in sequences]
        seconds.append((time.process_time() - start) / len(sequences))
    return results, statistics.median(seconds)


def ours_timed(work, sequences):
    """As `timed`, in batches long enough for the clock."""
    results, seconds = timed(work, sequences * 20, 9)
    return results[: len(sequences)], seconds


def agree(ours, probabilities, peer):
    """Stop unless the peer's probabilities are our bits."""
    for bits, probability in zip(ours, probabilities, strict=True):
        if not math.isclose(bits, -math.log2(probability), rel_tol=1e-6):
            raise SystemExit(f"{peer} gives {probability}, and we give {2**-bits}.")


def best_parse(grammar, sequences):
    """Seconds for a best parse, tree included."""
    viterbi = nltk.ViterbiParser(nltk.PCFG.fromstring(grammar.to_text()), max_time=None)
    bits, ours = ours_timed(lambda s: grammar.parses(s, 1)[0].bits, sequences)
    trees, peer = timed(lambda s: list(viterbi.parse(s)), sequences, 1)
    agree(bits, [tree.prob() for [tree] in trees], "NLTK")
    return {"beside": "NLTK's Viterbi parser", "ours_s": ours, "peer_s": peer}


def inside(grammar, sequences):
    """Seconds for an inside probability, beside the fastest of genlm-grammar's parsers."""
    theirs = CFG(R=Float, S=grammar.start, V=set(grammar.terminals))
    for rule in grammar.rules:
        theirs.add(rule.probability, rule.head, *rule.body)
    parsers = {
        "Earley": earley.Earley(theirs),
        "rescaled Earley": earley_rescaled.Earley(theirs),
        "CKY": cky.IncrementalCKY(theirs.cnf),
    }
    bits, ours = ours_timed(grammar.bits, sequences)
    seconds = {}
    for name, parser in parsers.items():

        def probability(sequence, parser=parser):
            parser.clear_cache()  # or a repeat would be a look-up
            return parser(sequence)

        probabilities, seconds[name] = timed(probability, sequences, 5)
        agree(bits, probabilities, name)
    fastest = min(seconds, key=seconds.get)
    return {"beside": f"genlm-grammar's {fastest}", "ours_s": ours, "peer_s": seconds[fastest]}


def rows(data=None):
    """One row for each task and grammar. The inputs are sampled, so `data` is not used."""
    table = []
    for task, measure in (("best parse", best_parse), ("inside probability", inside)):
        for name, text in GRAMMARS.items():
            grammar = ag.Grammar.from_text(text)
            row = measure(grammar, inputs(grammar))
            table.append({"work": f"{task} of 50 symbols, {name}", **row})
    return table


if __name__ == "__main__":
    table = rows(arguments(__doc__).parse_args().data)
    show("Parsing", [{**row, "ratio": round(row["peer_s"] / row["ours_s"])} for row in table], 6)
