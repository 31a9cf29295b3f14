"""Time learning from a set's training pictures, and score the model on the rest.

It uses only calls that release 0.1.0 has, so that PYTHONPATH can point at either version.
"""

import os
import time

from common import arguments
from patchwork_data import percent, pictures

from activitygrammar import patchwork


def main():
    parser = arguments(__doc__)
    parser.add_argument("name", choices=["camvid", "dubai"])
    parser.add_argument("--features", help="a pretrained network, such as dinov2")
    parser.add_argument("--all", action="store_true", help="learn from every picture, ungrouped")
    parser.add_argument("--model", help="where to save the model")
    options = parser.parse_args()
    classes, table = pictures(options.data, options.name)
    train = table if options.all else table[table["split"] == "train"]
    groups = None if options.all else train["group"]

    wall, cpu = time.perf_counter(), time.process_time()
    model = patchwork.learn(
        train["image"], train["mask"], classes, groups, features=options.features
    )
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(model)
    print(f"{len(train)} pictures: {cpu:.1f} s of CPU, {wall:.1f} s, load {os.getloadavg()[0]:.1f}")
    if options.model:
        model.save(options.model)
    if len(test := table.drop(train.index)):
        cpu = time.process_time()
        parses = [model.parse(image) for image in test["image"]]
        print(f"parsing: {(time.process_time() - cpu) / len(test):.2f} s of CPU a picture")
        alone = [parse.sight.parse(weight=0) for parse in parses]
        for name, found in (("looks alone", alone), ("with context", parses)):
            print(name, percent(patchwork.score([p.label_map for p in found], test["mask"])))


if __name__ == "__main__":
    main()
