"""Word n-grams on the English Web Treebank: held-out bits, and decoding a telephone keypad."""

from collections import defaultdict

from common import arguments, show

from activitygrammar import language
from activitygrammar.language.ngrams import kneser_ney

KEYPAD = str.maketrans("abcdefghijklmnopqrstuvwxyz", "22233344455566677778889999")


def keypad_accuracy(model, sentences):
    """The share of ambiguous words recovered from their keys. Every true word is a candidate."""
    spellings = defaultdict(dict)
    for word in model.frequencies.vocabulary.union(*sentences):
        spellings[word.translate(KEYPAD)][word] = 1.0
    hits = []
    for sentence in sentences:
        candidates = [spellings[word.translate(KEYPAD)] for word in sentence]
        decoded = language.decode(candidates, model).words
        hits += [
            a == b for a, b, c in zip(sentence, decoded, candidates, strict=True) if len(c) > 1
        ]
    return 100 * sum(hits) / len(hits)


def rows(data):
    train, dev, test = (
        [[word.lower() for word, _ in sentence] for sentence in language.read_tagged(path)]
        for path in (data / "ewt" / f"{part}.tsv.gz" for part in ("train", "dev", "test"))
    )
    for order in (1, 2, 3):
        model = language.learn_language_model(train, order, held_out=dev)
        yield {
            "order": order,
            "weights": ", ".join(f"{weight:.2f}" for weight in model.weights),
            "bits": sum(map(model.bits, test)) / sum(len(sentence) + 1 for sentence in test),
            "Kneser-Ney's bits": kneser_ney(train, order).bits_per_event(test),
            "keypad accuracy": keypad_accuracy(model, test),
        }


if __name__ == "__main__":
    show("Language models", list(rows(arguments(__doc__).parse_args().data)), digits=2)
