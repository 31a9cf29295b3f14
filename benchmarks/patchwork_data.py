"""The labelled pictures that the benchmarks of patchwork parsing share."""

import numpy as np
import pandas as pd
from PIL import Image


def pictures(data, name):
    """The classes of `camvid` or `dubai`, and a row for each picture: image, mask, split, group."""
    folder = data / name
    classes = (folder / "classes.txt").read_text().split()
    table = pd.read_csv(folder / "split.tsv", sep="\t")
    stems = table.iloc[:, 0].str.removesuffix(".png")
    files = [next(folder.glob(f"images/{stem}.*")) for stem in stems]
    masks = [np.asarray(Image.open(folder / "masks" / f"{stem}.png")) for stem in stems]
    table["image"] = [np.asarray(Image.open(file).convert("RGB")) for file in files]
    table["mask"] = [np.where(mask < len(classes), mask, 255).astype(np.uint8) for mask in masks]
    table["group"] = table["drive" if name == "camvid" else "scene"]
    return classes, table


def percent(scores):
    """Accuracy and mean IoU, as the results page gives them."""
    return f"{100 * scores['accuracy']:.1f} / {100 * scores['mean_iou']:.1f}"
