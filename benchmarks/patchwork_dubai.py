"""Label the Dubai test tiles, with everything fitted and chosen on the training tiles."""

import tracemalloc
from dataclasses import replace

import numpy as np
from common import arguments, show
from patchwork_data import percent, pictures

from activitygrammar import patchwork
from activitygrammar.patchwork.images.graph import scene_of


def literal(sight, rules):
    """Labels under picture rules."""
    labels = patchwork.parse(sight.scene, rules, "monte-carlo", budget=12).labels
    return np.array([sight.classes.index(label) for label in labels.values()])


def proved(sight):
    """The labels of the exact parser, which must have proved them best."""
    parse = sight.parse(method="exact")
    if not parse.search.proved:
        raise RuntimeError("The exact parser ran out of time.")
    return parse.labelling


def memory(model, image):
    """Print the peak of array memory, beside the image itself, at two sizes."""
    for pixels in (image, image.repeat(16, axis=0).repeat(16, axis=1)):
        tracemalloc.start()
        size = model.parse(pixels).label_map.size
        print(f"{size / 1e6:.1f} megapixels: {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
        tracemalloc.stop()


def table(title, sights, masks, labellers):
    """Print the scores of `labellers`, which are functions from a sight to its regions' labels."""
    rows = []
    for name, labeller in labellers.items():
        maps = [labeller(sight)[sight.patches.regions] for sight in sights]
        rows.append({"model": name, "accuracy / mean IoU": percent(patchwork.score(maps, masks))})
    show(title, rows)


def main():
    classes, found = pictures(arguments(__doc__).parse_args().data, "dubai")
    train, test = (found[found["split"] == part] for part in ("train", "test"))
    model = patchwork.learn(train["image"], train["mask"], classes, train["group"])
    memory(model, test["image"].iloc[0])
    sights, masks = [model.see(image) for image in test["image"]], list(test["mask"])
    truth = dict(zip(sights, masks, strict=True))
    cuts = [model.see(image).patches for image in train["image"]]
    tallies = [
        each.tally(mask, len(classes)) for each, mask in zip(cuts, train["mask"], strict=True)
    ]

    def other(kind):
        rival = patchwork.learn(
            train["image"], train["mask"], classes, train["group"], optical=kind
        )

        def labeller(sight):
            looks = rival.optical.evidence(sight.patches.table)
            seen = replace(sight, evidence=looks, context=rival.context, rules=rival.rules)
            return seen.parse().labelling

        return labeller

    ours = {
        "looks alone": lambda s: s.parse(weight=0).labelling,
        "with context": lambda s: s.parse().labelling,
    }
    others = {f"{kind}, with context": other(kind) for kind in ("boosted", "prototypes")}
    others["ceiling"] = lambda s: s.patches.tally(truth[s], len(classes)).argmax(axis=1)
    table("Dubai test tiles", sights, masks, ours | others)

    certain = np.eye(len(classes))
    pairs = zip(cuts, tallies, strict=True)
    machine = [scene_of(each.regions, certain[t.argmax(axis=1)], classes) for each, t in pairs]
    human = [patchwork.labelled_scene(mask, classes) for mask in train["mask"]]
    # With free wildcards a longer arc never beats the arcs of one that it contains.
    by_machine, by_human = (patchwork.learn_rules(s, longest=1, hidden=1) for s in (machine, human))
    slow = {
        "with context, parsed exactly": proved,
        "the slides' rules, from machine regions": lambda s: literal(s, by_machine),
        "the slides' rules, from human regions": lambda s: literal(s, by_human),
    }
    table("Every third test picture", sights[::3], masks[::3], ours | slow)


if __name__ == "__main__":
    main()
