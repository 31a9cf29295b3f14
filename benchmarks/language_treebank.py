"""Coverage, bracket F1 and speed of the treebank grammar on GUM sentences of up to 40 words."""

import time

from common import arguments, show

from activitygrammar import language
from activitygrammar.language.treebank import tagged_words


def rows(data, part):
    parser = language.learn_parser(language.read_trees(data / "gum" / "train.ptb.gz"))
    parser.parse(["warm"])
    print(parser)
    results = []
    for gold in language.read_trees(data / "gum" / f"{part}.ptb.gz"):
        if len(gold.leaves()) <= 40:
            started = time.process_time()
            parsed = parser.parse(gold.leaves())  # a sentence with no parse would raise
            results.append((gold, parsed, time.process_time() - started))
    for shortest, longest in [(1, 10), (11, 20), (21, 40), (1, 40)]:
        chosen = [result for result in results if shortest <= len(result[0].leaves()) <= longest]
        gold, parsed, seconds = zip(*chosen, strict=True)
        score = language.bracket_score(gold, parsed)
        truths, guesses = ([p for t in trees for p in tagged_words(t)] for trees in (gold, parsed))
        yield {
            "words": f"{shortest} to {longest}",
            "sentences parsed": len(parsed),
            "precision": 100 * score.precision,
            "recall": 100 * score.recall,
            "F1": 100 * score.f1,
            "tags": 100 * sum(a == b for a, b in zip(truths, guesses, strict=True)) / len(truths),
            "ms a sentence": 1000 * sum(seconds) / len(seconds),
        }


if __name__ == "__main__":
    options = arguments(__doc__)
    options.add_argument("--part", choices=["dev", "test"], default="test")
    given = options.parse_args()
    show(f"Parsing, {given.part} sentences", list(rows(given.data, given.part)), digits=1)
