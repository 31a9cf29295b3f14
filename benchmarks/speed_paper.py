"""The paper's method: compiled against plain Python, and its time on real logs."""

import random
import time

from common import arguments, cases, events, show
from joblib import parallel_config

import activitygrammar as ag
from activitygrammar.model.corpus import Corpus
from activitygrammar.model.search import search
from activitygrammar.paper.compressive import compressive, encode
from activitygrammar.paper.description_length import (
    PaperScorer,
    data_bits,
    parameter_bits,
    structure_bits,
)
from activitygrammar.paper.noise import paper_corpus


def fourteen_symbols():
    """Sixty sequences of ten steps in order, the last two optional, among four noise symbols."""
    draw = random.Random(0)
    steps = [f"step{i}" for i in range(10)]
    clean = [steps[: draw.choice([8, 9, 10])] for _ in range(60)]
    return ag.corrupt(clean, insert=0.3, symbols=["w", "x", "y", "z"])


def timed(work):
    """The result of `work()`, and the processor seconds that it took over all cores."""
    start = time.process_time()
    return work(), time.process_time() - start


def plain_bits(corpus, informative):
    """The score of one subset, with the plain COMPRESSIVE."""
    encoding = encode(corpus, informative)
    work = compressive(encoding.shapes, first=len(informative) + 1)
    return structure_bits(encoding, work) + parameter_bits(encoding) + data_bits(encoding, work)


def rows(data=None, sample=256):
    """All 16,384 subsets on one core. The plain version is timed on a sample, and scaled up."""
    corpus = Corpus.of(fourteen_symbols())
    PaperScorer(corpus).bits(frozenset())
    with parallel_config(n_jobs=1):
        table, ours = timed(lambda: ag.score_subsets(corpus, "paper"))
    if len(table) != 2**14:
        raise SystemExit(f"Only {len(table)} subsets were scored.")
    chosen = table.sample(sample, random_state=0)
    plain, peer = timed(lambda: [plain_bits(corpus, s) for s in chosen["informative"]])
    if (chosen["total_bits"] - plain).abs().max() > 1e-6:
        raise SystemExit("The compiled and plain versions disagree.")
    return [
        {
            "work": "all subsets of a 14-symbol, 60-sequence corpus, paper's method, one core",
            "beside": f"our plain-Python version, scaled up from {sample} random subsets",
            "ours_s": ours,
            "peer_s": peer * len(table) / sample,
        }
    ]


def learning(name, sequences):
    """How long one log takes to learn and summarise, and to score for one subset."""
    model, searching = timed(lambda: ag.learn(sequences, method="paper"))
    _, summarising = timed(lambda: str(model))
    _, scoring = timed(lambda: model.scorer.bits(frozenset(model.corpus.alphabet)))
    return {
        "log": name,
        "symbols": len(model.corpus.alphabet),
        "search": model.search.method,
        "subsets": len(model.search.scores),
        "informative": len(model.informative),
        "rules": len(model.grammar.rules),
        "learn_s": searching + summarising,
        "one_score_ms": 1000 * scoring,
    }


def local_loss(name, sequences):
    """How a local search compares with the exhaustive one, where both are affordable."""
    corpus = Corpus.of(sequences)
    bits, symbols = PaperScorer(corpus).bits, len(corpus.alphabet)
    exact, local = (search(corpus.alphabet, bits, budget=n) for n in (2**symbols, symbols**2))
    same = [
        local.scores[local.candidates[size]] - exact.scores[subset] < 1e-6
        for size, subset in exact.candidates.items()
    ]
    return {
        "log": name,
        "subsets": len(exact.scores),
        "scored_locally": len(local.scores),
        "bits_lost": local.scores[local.best] - exact.scores[exact.best],
        "candidates_matched": f"{sum(same)} of {len(same)}",
    }


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--sample", type=int, default=256, help="subsets for the plain version")
    options = parser.parse_args()
    speeds = rows(sample=options.sample)
    show("Compiled and plain", [{**row, "ratio": row["peer_s"] / row["ours_s"]} for row in speeds])
    logs = {name: paper_corpus(name) for name in ("s2", "c2")}
    logs |= {n: cases(events(options.data, n)) for n in ("sepsis", "breakfast", "bpic2012")}
    show("Learning", [learning(name, sequences) for name, sequences in logs.items()])
    small = ("finch1", "finch2", "finch7", "gtea", "helpdesk", "traffic_fines")
    show("Local search", [local_loss(n, cases(events(options.data, n))) for n in small])
