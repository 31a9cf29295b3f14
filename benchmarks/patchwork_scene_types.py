"""Tell apart three types of generated landscape that differ only in arrangement."""

import numpy as np
from common import show

from activitygrammar import patchwork


def main():
    train, test = patchwork.landscapes(60, seed=10), patchwork.landscapes(90, seed=11)
    grammars = patchwork.learn_scene_types(train.masks, train.types, train.classes)
    # One model for all three types, so that it favours no arrangement.
    model = patchwork.learn(train.images[:18], train.masks[:18], train.classes)
    sources = {
        "true masks": [patchwork.labelled_scene(mask, test.classes) for mask in test.masks],
        "pixels": [parse.objects() for parse in model.parse_all(test.images)],
    }
    rows = []
    for name, scenes in sources.items():
        guesses = [next(iter(patchwork.scene_types(scene, grammars))) for scene in scenes]
        right = int((np.array(guesses) == test.types).sum())
        rows.append({"regions from": name, "right": right, "of": len(guesses)})
    show("Scene types", rows)


if __name__ == "__main__":
    main()
