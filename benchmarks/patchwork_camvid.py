"""Hold out each CamVid drive in turn, and then the val pictures, against a linear probe."""

from dataclasses import replace

import numpy as np
from common import arguments, show
from patchwork_data import percent, pictures
from sklearn.linear_model import LogisticRegression

from activitygrammar import patchwork
from activitygrammar.patchwork.images.features import FINE_REGIONS
from activitygrammar.patchwork.images.learning import Lesson
from activitygrammar.patchwork.images.pixels import nearest, resized
from activitygrammar.patchwork.images.pretrained import backbone
from activitygrammar.patchwork.images.relations import CONVERSE, UNLIKELY, layout_of


def probes(train, test, strengths, favours):
    """The label maps of logistic regression on the patches, for each of several settings."""
    x = np.vstack([grid.reshape(-1, grid.shape[2]) for grid in train["grid"]])
    y = np.concatenate([nearest(row.mask, row.grid.shape).ravel() for row in train.itertuples()])
    x, y = x[y != 255], y[y != 255]
    prior = np.log(np.unique(y, return_counts=True)[1] / len(y))
    for strength in strengths:
        probe = LogisticRegression(C=strength, max_iter=200).fit(x, y)
        maps = {favour: [] for favour in favours}
        for row in test.itertuples():
            planes = np.moveaxis(row.grid @ probe.coef_.T + probe.intercept_, -1, 0)
            scores = np.dstack([resized(255 * plane, row.mask.shape) for plane in planes])
            for favour, found in maps.items():
                found.append(probe.classes_[(scores - favour * prior).argmax(axis=2)])
        yield from maps.values()


def potts(sight, weight):
    """The label map under plain smoothing, which only rewards equal neighbours."""
    same = replace(sight.context, neighbour=np.eye(len(sight.classes)), strengths=(1, 0, 0))
    return replace(sight, context=same, second=None).parse(weight).label_map


def unlikely(model, sights, masks):
    """The share of the true relations that are called unlikely, and of the same upside down."""
    found = []
    for sight, mask in zip(sights, masks, strict=True):
        truth = Lesson(sight.patches, sight.patches.tally(mask, len(model.classes))).truth
        layout = layout_of(sight.patches, truth, upright=True)
        for each in layout.relations:
            turned = each._replace(relation=CONVERSE.get(each.relation))
            if each.relation in ("above", "below"):
                found.append([model.rules.probability(r, layout.labels) for r in (each, turned)])
    return len(found), (np.array(found) < UNLIKELY).mean(axis=0).round(3)


def main():
    parser = arguments(__doc__)
    parser.add_argument("--tuned", action="store_true", help="tune the probe on the test pictures")
    options = parser.parse_args()
    settings = ((0.0003, 0.001, 0.01), (0, 0.2, 0.4)) if options.tuned else ((0.001,), (0,))
    classes, table = pictures(options.data, "camvid")
    # The network runs once; learn() would run it again for each drive.
    table["grid"] = [backbone("dinov2").grid(image / 255) for image in table["image"]]
    known = table[table["split"] == "train"]
    trials = {name: (known.drop(rows.index), rows) for name, rows in known.groupby("group")}
    trials["val"] = known, table.drop(known.index)
    results = []
    for name, (train, test) in trials.items():
        given = train["image"], train["mask"], classes, train["group"]
        model = patchwork.learn(*given, features=train["grid"], regions=FINE_REGIONS)
        sights = [model.see(row.image, features=row.grid) for row in test.itertuples()]

        def best(candidates, masks=test["mask"]):
            """A rival gets its best setting on the test pictures themselves."""
            scores = (patchwork.score(maps, masks) for maps in candidates)
            return percent(max(scores, key=lambda each: each["mean_iou"]))

        results.append(
            {
                "held out": f"{name} ({len(test)})",
                "linear probe": best(probes(train, test, *settings)),
                "looks alone": best([[sight.parse(weight=0).label_map for sight in sights]]),
                "Potts": best([potts(sight, w) for sight in sights] for w in (0.25, 0.5, 1, 2)),
                "with context": best([[sight.parse().label_map for sight in sights]]),
            }
        )
        print(results[-1], model.features, model.context.strengths, flush=True)
    print("val, above or below; unlikely, and upside down:", *unlikely(model, sights, test["mask"]))
    show("CamVid: accuracy / mean IoU", results)


if __name__ == "__main__":
    main()
