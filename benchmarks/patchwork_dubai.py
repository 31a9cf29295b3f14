"""Label the Dubai test tiles, with everything fitted and chosen on the training tiles."""

import time
import tracemalloc
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from common import arguments, show

import activitygrammar as ag
from activitygrammar import patchwork
from activitygrammar.patchwork.images import learning
from activitygrammar.patchwork.images.context import Field
from activitygrammar.patchwork.images.graph import scene_of


def dubai(data):
    """The classes, and for each split its images, masks and tiles."""
    folder = data / "dubai"
    found = ag.read_labelled_images(folder / "images", folder / "masks", folder / "classes.txt")
    table = pd.read_csv(folder / "split.tsv", sep="\t", index_col="name").loc[found.names]
    table["image"], table["mask"] = found.images, found.masks
    parts = {
        name: (rows["image"], rows["mask"], rows["scene"]) for name, rows in table.groupby("split")
    }
    return found.classes, *([list(column) for column in parts[name]] for name in ("train", "test"))


def potts(patches, evidence, prior, weight, favour):
    """Labels under a Potts CRF, with a correction for the classes' shares."""
    shared, same = patches.boundaries, weight * np.eye(len(prior))[None] / np.log(2)
    field = Field(evidence / prior**favour, shared, np.zeros_like(shared.own), same)
    return field.mean_field().argmax(axis=1)


def held_out_evidence(lessons, folds, kind):
    """Each lesson's evidence from an optical model that did not see its fold."""
    judges = {
        fold: learning.fit_optical([lessons[i] for i in np.flatnonzero(folds != fold)], kind, 0)
        for fold in set(folds)
    }
    return learning.choose_share(lessons, [judges[fold] for fold in folds])[1]


def tune_potts(lessons, evidence, prior, weights):
    """The best weight and correction, by the criterion that chooses ours."""
    tally = np.vstack([lesson.tally for lesson in lessons])

    def merit(setting):
        pairs = zip(lessons, evidence, strict=True)
        said = np.concatenate([potts(each.patches, e, prior, *setting) for each, e in pairs])
        return sum(learning.summary(tally.T @ np.eye(len(prior))[said]).values())

    return max(product(weights, (0, 0.2, 0.4, 0.6)), key=merit)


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


def main():
    parser = arguments(__doc__)
    parser.add_argument("--model", help="where to save the model, for patchwork_parsers.py")
    parser.add_argument("--quick", action="store_true", help="leave out the other models")
    options = parser.parse_args()
    classes, train, (images, masks, _) = dubai(options.data)

    start = time.process_time()
    model = patchwork.learn(train[0], train[1], classes, train[2])
    print(model, f"learned in {time.process_time() - start:.0f} s of CPU", sep="\n", flush=True)
    if options.model:
        model.save(options.model)
    sights, seconds = [], []
    for image in images:
        start = time.process_time()
        parse = model.parse(image)
        sights.append(parse.sight)
        _ = parse.label_map, parse.regions
        seconds.append(time.process_time() - start)
    print(f"CPU an image and table: median {np.median(seconds):.2f} s, most {max(seconds):.2f} s")

    def row(name, labeller):
        maps = [labeller(sight)[sight.patches.regions] for sight in sights]
        scores = {key: round(100 * value, 1) for key, value in patchwork.score(maps, masks).items()}
        print(name, scores, flush=True)
        return {"model": name, **scores}

    truth = dict(zip(sights, masks, strict=True))
    rows = [
        row("ceiling", lambda s: s.patches.tally(truth[s], len(classes)).argmax(axis=1)),
        row("optical model alone", lambda s: s.parse(weight=0).labelling),
        row("with context (the default)", lambda s: s.parse().labelling),
        row("with context, parsed exactly", proved),
    ]
    memory(model, images[0])
    if not options.quick:
        rows += [row(name, labeller) for name, labeller in rivals(model, *train).items()]
    show("Dubai test tiles", rows)


def rivals(model, images, masks, tiles):
    """The other models, by name, as functions from a sight to its regions' labels."""
    classes, prior, folds = model.classes, model.context.prior, learning.folds_of(tiles)
    cutting = model.cutting
    pictures = [cutting.cut(image, None, "an image") for image in images]
    lessons = [
        learning.Lesson(patches, patches.tally(mask, len(classes)))
        for patches, mask in zip(pictures, masks, strict=True)
    ]
    evidence = held_out_evidence(lessons, folds, "boosted")
    smooth = tune_potts(lessons, evidence, prior, learning.WEIGHTS)
    corrected = tune_potts(lessons, evidence, prior, [0])
    print(f"Potts weight and correction {smooth}; correction alone {corrected[1]}")
    print(f"our weight {model.context.weight}, rarity {model.context.rarity:.2f}", end=", ")
    print(f"linear share {model.optical.linear_share}")
    nearest = learning.fit(lessons, folds, classes, cutting, "prototypes")

    def by_prototypes(sight, weight=None):
        looks = nearest.optical.evidence(sight.patches.table)
        return replace(sight, evidence=looks, context=nearest.context).parse(weight).labelling

    def by_share(sight, share):
        return replace(model.optical, linear_share=share).evidence(sight.patches.table).argmax(1)

    machine = [
        scene_of(each.patches.regions, np.eye(len(classes))[each.tally.argmax(axis=1)], classes)
        for each in lessons
    ]
    human = [patchwork.labelled_scene(mask, classes) for mask in masks]
    # With free wildcards a longer arc never beats the arcs of one that it contains.
    by_machine, by_human = (patchwork.learn_rules(s, longest=1, hidden=1) for s in (machine, human))
    return {
        "context without its rarity term": lambda s: (
            replace(s, context=replace(s.context, rarity=0)).parse().labelling
        ),
        "optical model + prior correction": lambda s: potts(
            s.patches, s.evidence, prior, *corrected
        ),
        "optical model + prior-corrected Potts CRF": lambda s: potts(
            s.patches, s.evidence, prior, *smooth
        ),
        "the trees alone": lambda s: by_share(s, 0.0),
        "the linear model alone": lambda s: by_share(s, 1.0),
        "prototypes alone": lambda s: by_prototypes(s, 0),
        "prototypes with context": by_prototypes,
        "slides' rules, from machine regions": lambda s: literal(s, by_machine),
        "slides' rules, from human regions": lambda s: literal(s, by_human),
    }


if __name__ == "__main__":
    main()
