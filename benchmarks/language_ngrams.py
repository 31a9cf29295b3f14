"""Held-out bits of the tuned Kneser-Ney baseline, beside the figures that come with the data."""

import time

import pandas as pd
from common import arguments, show, train_and_test

from activitygrammar.language.ngrams import tuned_kneser_ney


def rows(data):
    for reference in pd.read_csv(data / "heldout_bits.csv").itertuples():
        train, test = train_and_test(data, reference.dataset)
        started = time.process_time()
        model = tuned_kneser_ney(train)
        seconds = time.process_time() - started
        bits = model.bits_per_event(test)
        yield {
            "set": reference.dataset,
            "order": model.order,
            "discount": model.discount,
            "bits": bits,
            "reference": reference.best_kn,
            "ratio": bits / reference.best_kn,
            "tuning_s": seconds,
        }


if __name__ == "__main__":
    show("Kneser-Ney, held-out bits per event", list(rows(arguments(__doc__).parse_args().data)))
