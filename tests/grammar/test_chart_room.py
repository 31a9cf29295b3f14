"""A chart inside its limit reserves little more memory than the limit stands for."""

from dataclasses import replace

import pytest

import activitygrammar as ag
from activitygrammar.grammar import inside
from activitygrammar.grammar.chart import Chart


@pytest.mark.parametrize("first_room", [100, 300, 900])
def test_the_room_stays_near_the_limit(monkeypatch, first_room):
    grammar = ag.Grammar.from_text("S -> S S [0.5] | 'a' [0.5]")
    expected = Chart.of(grammar, ("a",) * 200).bits
    fill, rooms, most = inside._fill, [], 50_000

    def watched(*arguments):
        rooms.append(sum(map(len, arguments[0][2:5])))
        return fill(*arguments)

    monkeypatch.setattr(inside, "_fill", watched)
    monkeypatch.setattr(inside, "FIRST_ROOM", first_room)
    monkeypatch.setattr(inside, "CHART_SIZE", replace(inside.CHART_SIZE, most=most))
    assert Chart.of(grammar, ("a",) * 200).bits == expected
    assert len(rooms) > 2
    assert max(rooms) < 1.7 * most
