"""Hold out each CamVid drive in turn, and then the val pictures: labels, reasons and oddities."""

from collections import Counter
from dataclasses import replace

import numpy as np
from common import arguments, show
from patchwork_data import percent, pictures, tampered
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from activitygrammar import patchwork
from activitygrammar.patchwork.images.features import FINE_REGIONS, backbone
from activitygrammar.patchwork.images.pixels import nearest, resized

SET_ASIDE = "0006R0"  # This drive took no part in the design.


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


def cut_off(sight, influence):
    """The sight with one influence cut out of the model's own weights."""
    context, second = sight.context, sight.context.second
    names = np.array(sight.table(sight.evidence, sight.evidence)[1])
    read = (names != influence)[:, None]
    second = replace(second, inner=second.inner * read, slopes=second.slopes * read)
    changes = {"rules": {"strength": 0}, "second look": {"trust": 0}, "context": {"weight": 0}}
    return replace(sight, context=replace(context, **changes.get(influence, {"second": second})))


def reasons(sights):
    """How many reasons name each influence, and how many labels change without it."""
    named, true = Counter(), Counter()
    for sight in sights:
        parse = sight.parse()
        others = {name: cut_off(sight, name).parse() for name in {*parse.influences.values()}}
        for region, name in parse.influences.items():
            named[name] += 1
            true[name] += others[name].labelling[region] != parse.labelling[region]
    return [{"influence": name, "named": n, "true": true[name]} for name, n in named.most_common()]


def oddities(model, test, see):
    """The area under the ROC curve for telling tampered pictures from the plain ones."""
    rng, found = np.random.default_rng(0), {}
    for row in test.itertuples():
        spoilt = tampered(row.image, row.mask, model.classes.index("car"), rng)
        for kind, image in {"plain": row.image, **spoilt}.items():
            sight = see(image)
            doubt = np.average(1 - sight.evidence.max(axis=1), weights=sight.patches.area)
            found.setdefault(kind, []).append((sight.parse().unusual, doubt))
    plain = found.pop("plain")
    for kind, scores in found.items():
        odd = [0] * len(plain) + [1] * len(scores)
        areas = (roc_auc_score(odd, column) for column in np.array(plain + scores).T)
        yield {"tampering": f"{kind} ({len(scores)})", "unusual": next(areas), "doubt": next(areas)}


def main():
    parser = arguments(__doc__)
    parser.add_argument("--features", help="a pretrained network, such as dinov2")
    parser.add_argument("--probes", action="store_true", help="also score linear probes of it")
    options = parser.parse_args()
    classes, table = pictures(options.data, "camvid")
    grids = {}

    def grid(image):
        """The network runs once on a picture; learn() would run it again for each drive."""
        if options.features and (key := image.tobytes()) not in grids:
            grids[key] = backbone(options.features).grid(image / 255)
        return options.features and grids[key]

    table["grid"] = [grid(image) for image in table["image"]]
    known = table[table["split"] == "train"]
    trials = {name: (known.drop(rows.index), rows) for name, rows in known.groupby("group")}
    trials["val"] = known, table.drop(known.index)
    results = []
    for name, (train, test) in trials.items():
        deep = {"features": train["grid"], "regions": FINE_REGIONS} if options.features else {}
        model = patchwork.learn(train["image"], train["mask"], classes, train["group"], **deep)

        def see(image, model=model):
            return model.see(image, features=grid(image))

        def best(candidates, masks=test["mask"]):
            """A rival gets its best setting on the test pictures themselves."""
            scores = (patchwork.score(maps, masks) for maps in candidates)
            return percent(max(scores, key=lambda each: each["mean_iou"]))

        sights, row = [see(image) for image in test["image"]], {"held out": f"{name} ({len(test)})"}
        if options.probes:
            row["linear probe"] = best(probes(train, test, (0.001,), (0,)))
            row["tuned probe"] = best(probes(train, test, (0.0003, 0.001, 0.01), (0, 0.2, 0.4)))
        row["looks alone"] = best([[sight.parse(weight=0).label_map for sight in sights]])
        row["with context"] = best([[sight.parse().label_map for sight in sights]])
        results.append(row | {"weight": model.context.weight, "rules": len(model.rules.rules)})
        print(results[-1], flush=True)
        if name == SET_ASIDE:
            show("Reasons", reasons(sights[::2]))
            show("Unusual pictures: area under the ROC curve", [*oddities(model, test, see)], 2)
    print(model.rules)
    show("CamVid: accuracy / mean IoU", results)


if __name__ == "__main__":
    main()
