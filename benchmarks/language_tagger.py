"""The tagger beside NLTK's TnT on the English Web Treebank: accuracy and words a second."""

import time

from common import arguments, show
from nltk.tag.tnt import TnT

from activitygrammar import language


def measured(tag, sentences, known):
    """Accuracy on all words and on unknown ones, and the best speed of three passes."""
    texts = [[word for word, _ in sentence] for sentence in sentences]
    seconds = []
    for _ in range(3):
        started = time.process_time()
        guesses = [tag(words) for words in texts]
        seconds.append(time.process_time() - started)
    hits = [
        (word in known, truth == guess)
        for sentence, tags in zip(sentences, guesses, strict=True)
        for (word, truth), guess in zip(sentence, tags, strict=True)
    ]
    unknown = [hit for seen, hit in hits if not seen]
    return {
        "accuracy": 100 * sum(hit for _, hit in hits) / len(hits),
        "unknown words": 100 * sum(unknown) / len(unknown),
        "words a second": round(len(hits) / min(seconds)),
    }


def compared(data, part, name, column):
    train, test = (
        language.read_tagged(data / "ewt" / f"{split}.tsv.gz", tag=column)
        for split in ("train", part)
    )
    known = {word for sentence in train for word, _ in sentence}
    peer = TnT()
    peer.train(train)
    taggers = {
        "NLTK's TnT": lambda words: [tag for _, tag in peer.tag(words)],
        "bigram": language.learn_tagger(train, order=2).tag,
        "trigram": language.learn_tagger(train).tag,
    }
    results = {tagger: measured(tag, test, known) for tagger, tag in taggers.items()}
    for tagger, result in results.items():
        ratio = result["words a second"] / results["NLTK's TnT"]["words a second"]
        yield {"tags": name, "tagger": tagger, **result, "times TnT's speed": ratio}


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--part", choices=["dev", "test"], default="test")
    given = parser.parse_args()
    tagsets = [("universal", 2), ("Penn", 3)]
    table = [row for tagset in tagsets for row in compared(given.data, given.part, *tagset)]
    show(f"Tagging, {given.part} sentences", table, digits=2)
