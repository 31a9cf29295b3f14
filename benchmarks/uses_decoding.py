"""The decoder on two real detectors over five folds, beside an HMM and its own simpler forms."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from common import arguments, events, show
from scipy.special import softmax

import activitygrammar as ag
from activitygrammar.decoding.decoder import TRIED
from activitygrammar.language.markov import viterbi
from activitygrammar.support.base.arrays import to_bits
from activitygrammar.support.shared.corpus import Corpus

DETECTORS = {"ED-TCN": "salads50_edtcn_frames", "SVM": "salads50_svm_frames"}


@dataclass(frozen=True)
class Recording:
    fold: str
    truth: list
    detections: pd.DataFrame | list
    scores: bool = False

    def decoded(self, decoder):
        return decoder.decode(self.detections, self.scores)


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
    path, _ = viterbi(steps, to_bits(softmax(values, axis=1) if video.scores else values))
    return [labels[state] for state in path]


def unlevelled(decoder):
    """`decoder` as if no label were usual enough to be helped."""
    return replace(decoder, presence=0 * decoder.presence)


def methods(videos, nested):
    """Each way to label a video, from the other folds alone."""
    folds = {video.fold for video in videos}

    def training(*left_out):
        return [video.truth for video in videos if video.fold not in left_out]

    @cache
    def decoder(*left_out):
        return ag.learn_decoder(training(*left_out))

    @cache
    def variants(fold):
        corpus = Corpus.of(map(ag.collapse, training(fold)))
        orders = {
            "bigram": bigram_order(corpus),
            "grammar, no memory": grammar_order(ag.learn(corpus)),
            "bigram and memory": with_memory(bigram_order(corpus), corpus),
        }
        return {name: replace(decoder(fold), order=order) for name, order in orders.items()}

    @cache
    def inner_choice(fold):
        def merit(trust):
            guesses, truths = [], []
            for other in sorted(folds - {fold}):
                inner = decoder(*sorted((fold, other))).with_trust(trust)
                guesses += [video.decoded(inner) for video in videos if video.fold == other]
                truths += [video.truth for video in videos if video.fold == other]
            scores = ag.segment_scores(guesses, truths)
            return scores["edit"] + scores["F1@50"]

        trust = max(TRIED[:5], key=merit)
        print(f"For fold {fold}, the other folds choose a trust of {trust:g}.", flush=True)
        return decoder(fold).with_trust(trust)

    yield "raw", lambda v: list(v.detections.idxmax(axis=1))
    yield "first-order HMM", lambda v: hmm(training(v.fold), v)
    for name in ("bigram", "grammar, no memory", "bigram and memory"):
        yield name, lambda v, name=name: v.decoded(variants(v.fold)[name])
    yield "no help for blind spots", lambda v: v.decoded(unlevelled(decoder(v.fold)))
    yield "decoder", lambda v: v.decoded(decoder(v.fold))
    if nested:
        yield "decoder, trust from the other folds", lambda v: v.decoded(inner_choice(v.fold))
    yield "decoder, on hard labels", lambda v: decoder(v.fold).decode(v.detections.idxmax(axis=1))
    yield "decoder, on the true labels", lambda v: decoder(v.fold).decode(v.truth)


def frames(rows):
    """The frame labels of a table of segments."""
    return list(np.repeat(rows["activity"], rows["end"].astype(int) - rows["start"].astype(int)))


def stronger_detector(data):
    """MS-TCN's hard labels at the videos' full frame rate. They had no part in any setting."""
    truths = {case: frames(rows) for case, rows in events(data, "salads50").groupby("case")}
    raw, decoded = {}, {}
    for _, fold in events(data, "salads50_mstcn").groupby("fold"):
        tested = {case: frames(rows) for case, rows in fold.groupby("case")}
        decoder = ag.learn_decoder([truths[case] for case in truths if case not in tested])
        raw |= {case: labels[: len(truths[case])] for case, labels in tested.items()}
        decoded |= {case: decoder.decode(raw[case]) for case in tested}
    answers = {case: truths[case][: len(raw[case])] for case in raw}
    outputs = {"raw": raw, "decoder": decoded}
    return [{"method": name, **ag.segment_scores(got, answers)} for name, got in outputs.items()]


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--nested", action="store_true", help="also choose trust by inner folds")
    parser.add_argument("--fold", help="score this fold alone")
    options = parser.parse_args()
    for detector, name in DETECTORS.items():
        videos = recordings(options.data, name)
        tested = [video for video in videos if options.fold in (None, video.fold)]
        truths = [video.truth for video in tested]
        results = [
            {"method": method, **ag.segment_scores(list(map(label, tested)), truths)}
            for method, label in methods(videos, options.nested)
        ]
        show(detector, results, digits=1)
    show("MS-TCN", stronger_detector(options.data), digits=1)
