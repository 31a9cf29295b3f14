"""Hypothesis strategies for small, awkward grammars and their sequences."""

from hypothesis import strategies as st

from activitygrammar import UNKNOWN, Grammar, Nonterminal, Rule


@st.composite
def grammars(draw):
    """Grammars with empty, unit, long and recursive rules, in which every phrase can stop."""
    heads = [Nonterminal(name) for name in "SABC"[: draw(st.integers(1, 4))]]
    symbols = st.sampled_from([*heads, *heads, "a", "b", "a", UNKNOWN])
    rules = []
    for head in heads:
        stop = draw(st.sampled_from([("a",), (), ("b",), ("a", "b")]))
        others = draw(st.lists(st.lists(symbols, max_size=4).map(tuple), max_size=3, unique=True))
        # These weights keep clear of the critical point, where brute force would never settle.
        rules.append(Rule(head, stop, draw(st.sampled_from([3.1, 7.3]))))
        rules += [Rule(head, b, draw(st.sampled_from([1.0, 2.3]))) for b in others if b != stop]
    return Grammar(rules, normalise=True)


@st.composite
def sequences(draw, grammar):
    """Short sequences: mostly ones that the grammar derives, and some at random."""
    done, rest = [], [grammar.start]
    for _ in range(20):
        if not rest or len(done) > 5:
            break
        symbol = rest.pop(0)
        if isinstance(symbol, Nonterminal):
            rest[:0] = draw(st.sampled_from(grammar.alternatives[symbol][::-1])).body
        else:
            done.append("z" if symbol is UNKNOWN else symbol)
    return (
        done if draw(st.integers(0, 4)) < 4 else draw(st.lists(st.sampled_from("abz"), max_size=4))
    )
