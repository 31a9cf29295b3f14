"""The decoder on three real detectors over five folds, beside a minimum length and an HMM."""

import tempfile
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import arguments, events, show
from scipy.special import softmax

import activitygrammar as ag
from activitygrammar.base.arrays import to_bits
from activitygrammar.decoding.decoder import TRIED
from activitygrammar.language.noisy_channel import HiddenMarkov
from activitygrammar.model.repair import explain

WEIGHTS = {"trust": (None, *TRIED), "bonus": (2.0, 0.0, 4.0), "balance": (0.15, 0.0, 0.3)}
DETECTORS = {"ED-TCN": "salads50_edtcn_frames", "SVM": "salads50_svm_frames"}


@dataclass(frozen=True)
class Recording:
    fold: str
    truth: list
    detections: pd.DataFrame | list
    scores: bool = False

    @property
    def raw(self):
        hard = isinstance(self.detections, list)
        return self.detections if hard else list(self.detections.idxmax(axis=1))

    def decoded(self, decoder, rate=None):
        return decoder.decode(self.detections, self.scores, rate)

    def thinned(self, every):
        return replace(self, truth=self.truth[::every], detections=self.detections[::every])


def recordings(data, name):
    """The videos of a file that has a detector's probabilities (p_) or margins (s_)."""
    table = events(data, name)
    columns = {column: column[2:] for column in table if column[:2] in ("p_", "s_")}
    margins = next(iter(columns)).startswith("s_")
    numbers = table[list(columns)].astype(float).rename(columns=columns)
    return [
        Recording(rows["fold"].iloc[0], list(rows["truth"]), numbers.loc[rows.index], margins)
        for _, rows in table.groupby("case")
    ]


def hmm(training, video):
    """Viterbi with the frame-to-frame transitions of the training videos."""
    labels = list(video.detections.columns)
    counts = np.full((len(labels) + 1,) * 2, 0.01)
    for truth in training:
        path = [labels.index(label) for label in truth]
        np.add.at(counts, ([-1, *path[:-1]], path), 1)
    steps = to_bits(counts / counts.sum(axis=1, keepdims=True))
    steps[:, -1] = 0
    values = video.detections.to_numpy()
    evidence = to_bits(softmax(values, axis=1) if video.scores else values)
    path, _ = HiddenMarkov(steps, evidence, np.indices(evidence.shape)[1]).sweep(range(len(values)))
    return [labels[state] for state in path]


def frames(rows):
    """The frame labels of a table of segments."""
    return list(np.repeat(rows["activity"], rows["end"].astype(int) - rows["start"].astype(int)))


def mstcn(data):
    """MS-TCN's hard labels, at the videos' full frame rate."""
    truths = {case: frames(rows) for case, rows in events(data, "salads50").groupby("case")}
    videos = []
    for case, rows in events(data, "salads50_mstcn").groupby("case"):
        seen = frames(rows)[: len(truths[case])]
        videos.append(Recording(rows["fold"].iloc[0], truths[case][: len(seen)], seen))
    return videos


def at_least(found, least):
    """The segments `found`, with each of under `least` frames merged into the one before."""
    labels = []
    for label, start, end in found:
        labels += [labels[-1] if labels and end - start < least else label] * (end - start)
    return labels


def length_rule(videos):
    """For each fold, the minimum length with the best edit plus F1@50 on the other folds."""
    found = [ag.segments(video.raw) for video in videos]
    tried = range(30, 211, 15) if len(videos[0].truth) > 2000 else range(1, 11)

    def merit(fold, least):
        others = [i for i, video in enumerate(videos) if video.fold != fold]
        merged = [at_least(found[i], least) for i in others]
        scores = ag.segment_scores(merged, [videos[i].truth for i in others], overlaps=[50])
        return scores["edit"] + scores["F1@50"]

    folds = sorted({video.fold for video in videos})
    return {fold: max(tried, key=partial(merit, fold)) for fold in folds}


def options(description, parts):
    """The command line: which `parts` to run, and where to keep the decoders between runs."""
    parser = arguments(description)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--cache", type=Path, help="a folder; empty it when the learner changes")
    return parser.parse_args()


def decoders(videos, name, folder):
    """A function from a fold to the decoder that has learned from all the others."""

    @cache
    def without(fold):
        path = Path(folder, f"{name}-{fold}.agm")
        if not path.exists():
            ag.learn_decoder([video.truth for video in videos if video.fold != fold]).save(path)
        return ag.load(path)

    return without


def tuned_within(videos, decoder, fold):
    """`decoder`, with all its weights chosen on every second video that it learned from."""
    others = [video for video in videos if video.fold != fold][::2]

    @cache
    def merit(**weights):
        tried = replace(decoder, **weights)
        found = ag.segment_scores([v.decoded(tried, 1) for v in others], [v.truth for v in others])
        return found["edit"] + found["F1@50"]

    best = {name: values[0] for name, values in WEIGHTS.items()}
    for name, values in WEIGHTS.items():
        best = max(({**best, name: value} for value in values), key=lambda tried: merit(**tried))
    return replace(decoder, **best)


def bigram_only(decoder):
    """`decoder`, knowing only what its model forecasts on average after each step."""
    order = decoder.order
    plain = order._replace(
        chances=0 * order.chances, flags=0 * order.flags, follow=0 * order.follow
    )
    return replace(decoder, order=plain)


def methods(videos, without, tune):
    """Each way to label a video from the other folds alone, and which of its frames it sees."""

    def training(fold):
        return [video.truth for video in videos if video.fold != fold]

    least, soft = length_rule(videos), not isinstance(videos[0].detections, list)
    print(f"\nThe training folds choose the minimum lengths {least}")
    yield "raw", 1, lambda v: v.raw
    yield "minimum length", 1, lambda v: at_least(ag.segments(v.raw), least[v.fold])
    if soft:
        yield "first-order HMM", 1, lambda v: hmm(training(v.fold), v)
    if tune:
        tuned = {fold: tuned_within(videos, without(fold), fold) for fold in least}
        print("and the weights", {f: (d.trust, d.bonus, d.balance) for f, d in tuned.items()})
        yield "decoder, weights from the training folds", 1, lambda v: v.decoded(tuned[v.fold], 1)
    yield "decoder, defaults", 1, lambda v: v.decoded(without(v.fold))
    yield "decoder, bigram order", 1, lambda v: v.decoded(bigram_only(without(v.fold)))
    if soft:
        yield "decoder, on hard labels", 1, lambda v: without(v.fold).decode(v.raw)
    yield "decoder, half rate", 2, lambda v: v.decoded(without(v.fold))
    yield "with the true transcript", 1, lambda v: aligned(without(v.fold), v)
    for every in (1, 10):
        yield f"true labels, 1/{every} rate", every, lambda v: without(v.fold).decode(v.truth)


def aligned(decoder, video):
    return decoder.decode(video.detections, video.scores, transcript=ag.collapse(video.truth))


def rows(videos, without, tune):
    """Each method's scores on all folds together, and its edit / F1@50 on each."""
    for method, every, label in methods(videos, without, tune):
        tested = [video.thinned(every) for video in videos]
        found, truths = list(map(label, tested)), [video.truth for video in tested]
        row = {"method": method, **ag.segment_scores(found, truths, overlaps=[50])}
        for fold in sorted({video.fold for video in videos}):
            mine = [i for i, video in enumerate(videos) if video.fold == fold]
            alone = ag.segment_scores([found[i] for i in mine], [truths[i] for i in mine])
            row[f"fold {fold}"] = f"{alone['edit']:.1f} / {alone['F1@50']:.1f}"
        yield row


def without_labels(videos, folder):
    """Learn from the detector's output on the other folds, and from their truth to compare."""
    guessed = [replace(video, truth=video.raw) for video in videos]
    for source, training, name in (("detector", guessed, "raw"), ("truth", videos, "ED-TCN")):
        without = decoders(training, name, folder)
        learned = [without(video.fold) for video in videos]
        pairs = list(zip(learned, videos, strict=True))
        faults = [explain(d.grammar, ag.collapse(v.truth), d.noise).deviations for d, v in pairs]
        found = [video.decoded(decoder) for decoder, video in pairs]
        yield {
            "learned from": source,
            "steps printed": np.mean(
                [str(d.grammar).split("#")[0].count("'") / 2 for d in learned]
            ),
            "deviations in a true case": np.mean([*map(len, faults)]),
            **ag.segment_scores(found, [video.truth for video in videos], overlaps=[50]),
        }
        print(f"\nFrom the {source}, with the noise {set(learned[0].noise)}:\n{learned[0].grammar}")


if __name__ == "__main__":
    given = options(__doc__, ["MS-TCN", *DETECTORS, "unlabelled"])
    with tempfile.TemporaryDirectory() as scratch:
        for part in given.only:
            name = DETECTORS.get(part, DETECTORS["ED-TCN"])
            videos = mstcn(given.data) if part == "MS-TCN" else recordings(given.data, name)
            folder = given.cache or scratch
            if part == "unlabelled":
                found = without_labels(videos, folder)
            else:
                found = rows(videos, decoders(videos, part, folder), part == "MS-TCN")
            show(part, list(found), digits=1)
