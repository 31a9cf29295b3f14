"""How the learner's results move when one constant is halved or doubled. Training cases only."""

import functools
import statistics
from unittest import mock

from common import arguments, show, train_and_test
from learner_real import accepts, edited_cases, shares

import activitygrammar as ag
from activitygrammar.learner import growth, predictor, readings, trials, weighing

SETS = ("helpdesk", "finch1", "gtea", "salads50", "receipt")
CONSTANTS = [
    (growth, "PRICE_A_CASE"),
    (trials, "COPY_BURDEN"),
    (trials, "MARK_BURDEN"),
    (readings, "STRICTNESS"),
    (weighing, "PENALTY"),
    (predictor, "DOUBTED"),
]


def results(splits):
    rows = []
    for train, held in splits:
        model = ag.learn(train)
        allows = functools.cache(functools.partial(accepts, model))
        bits = model.bits_of(held).sum() / sum(len(case) + 1 for case in held)
        rows.append(
            (model.grammar.size, *shares(allows, held, edited_cases(held, model.alphabet)), bits)
        )
    means = map(statistics.mean, zip(*rows, strict=True))
    return dict(zip(("size", "accepted", "rejected", "bits"), means, strict=True))


def rows(splits):
    yield {"constant": "(as set)", **results(splits)}
    for module, name in CONSTANTS:
        for factor in (0.5, 2):
            value = type(getattr(module, name))(getattr(module, name) * factor)
            tastes = dict(readings.TASTES)
            if name == "STRICTNESS":
                tastes[readings.USUAL] = value, 1.0
            with (
                mock.patch.object(module, name, value),
                mock.patch.object(readings, "TASTES", tastes),
            ):
                yield {"constant": f"{name} = {value}", **results(splits)}


if __name__ == "__main__":
    data = arguments(__doc__).parse_args().data
    trains = [train_and_test(data, name)[0] for name in SETS]
    splits = [([c for i, c in enumerate(train) if i % 4], train[::4]) for train in trains]
    show("A quarter of the training cases held back", list(rows(splits)))
