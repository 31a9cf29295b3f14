"""Teach single pictures by simulated clicks, each on a random pixel that is still wrong."""

import time

import numpy as np
from common import arguments, show
from patchwork_data import percent, pictures
from sklearn.ensemble import RandomForestClassifier

from activitygrammar import patchwork
from activitygrammar.patchwork.images.model import Pupil
from activitygrammar.patchwork.images.optical import scale_of, scaled, squared_distances

REPORTED = (10, 30)


def ours(pupil, labels):
    pins = {region: pupil.classes[label] for region, label in labels.items()}
    return pupil.taught(pins)[1].labelling


def nearest_click(pupil, labels):
    table = scaled(pupil.patches.table, scale_of(pupil.patches.table))
    return np.array([*labels.values()])[squared_distances(table, table[[*labels]]).argmin(axis=1)]


def forest(pupil, labels):
    table, trees = pupil.patches.table, RandomForestClassifier(50, random_state=0)
    return trees.fit(table[[*labels]], [*labels.values()]).predict(table)


def session(learner, pupil, mask):
    """The label map after each of the reported numbers of clicks."""
    rng, labels, said = np.random.default_rng(0), {}, np.full(mask.shape, 255)
    for count in range(1, max(REPORTED) + 1):
        wrong = np.flatnonzero((said != mask) & (mask != 255))
        if len(wrong):
            point = np.unravel_index(rng.choice(wrong), mask.shape)
            labels[pupil.region_at(*point)] = int(mask[point])
            labelling = learner(pupil, labels).astype(np.uint8)
            labelling[[*labels]] = [*labels.values()]
            said = labelling[pupil.patches.regions]
        if count in REPORTED:
            yield said


def main():
    data, rows = arguments(__doc__).parse_args().data, []
    for name, step in (("dubai", 3), ("camvid", 2)):
        classes, table = pictures(data, name)
        test = table[table["split"] != "train"][::step]
        for features in (None, "dinov2"):
            pupils = [Pupil(image, classes, features) for image in test["image"]]
            for learner in (ours, nearest_click, forest):
                start = time.process_time()
                pairs = zip(pupils, test["mask"], strict=True)
                maps = zip(*(list(session(learner, *pair)) for pair in pairs), strict=True)
                row = {"set": f"{name} ({len(test)})", "features": features or "built-in"}
                row["learner"] = learner.__name__
                for count, found in zip(REPORTED, maps, strict=True):
                    row[f"{count} clicks"] = percent(patchwork.score(found, test["mask"]))
                row["s a click"] = (time.process_time() - start) / len(test) / max(REPORTED)
                rows.append(row)
    show("Teaching by clicks: accuracy / mean IoU", rows, 2)


if __name__ == "__main__":
    main()
