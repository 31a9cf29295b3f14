import math

import nltk
import pytest
from hypothesis import given
from hypothesis import strategies as st

from activitygrammar import InputError, Nonterminal, language
from activitygrammar.language.files import bracketed_trees
from activitygrammar.language.treebank import tagged_words, tidy

LINES = [
    "(ROOT (S (VP (VB swat) (NP (DT the) (NN flies))) (. !)))",
    "(ROOT (S (NP (NN ants)) (VP (VBP like) (NP (JJ sweet) (NN fruit)))))",
    "(ROOT (S (NP (NP (NN time))) (VP (VBZ flies) (PP (IN like) (NP (DT an) (NN arrow))))))",
    "(ROOT (NP (-LRB- -LRB-) (NN sugar) (-RRB- -RRB-)))",
]
TREES = list(bracketed_trees("\n".join(LINES)))
PARSER = language.learn_parser(TREES)
WORDS = st.sampled_from(["swat", "flies", "like", "the", "!", "Zorb", "wasps", "bees", "(", ""])


def tree(text):
    return next(bracketed_trees(text))


def nltk_best(grammar, words):
    def theirs(symbol):
        return nltk.Nonterminal(symbol.name) if isinstance(symbol, Nonterminal) else symbol

    rules = [
        nltk.ProbabilisticProduction(theirs(r.head), map(theirs, r.body), prob=r.probability)
        for r in grammar.rules
    ]
    [best] = nltk.ViterbiParser(nltk.PCFG(theirs(grammar.start), rules), max_time=None).parse(words)
    return -math.log2(best.prob())


def test_swat_flies_like_ants():
    grammar, words = language.slides_grammar(), ["swat", "flies", "like", "ants"]
    probabilities = [2**-bits for _, bits in grammar.parses(words, 10)]
    assert probabilities == pytest.approx([0.000512, 0.000384, 0.000256, 0.00006144])
    assert 2 ** -grammar.bits(words) == pytest.approx(0.00121344)


@pytest.mark.parametrize("text", ["swat flies like ants", "wasps bees ! the", "( Zorb )", "like"])
def test_the_best_parse_is_as_probable_as_nltks(text):
    words = text.split()
    assert PARSER.best(words).bits == pytest.approx(nltk_best(*PARSER.grammar_for(words)))


@given(st.lists(WORDS, min_size=1, max_size=8))
def test_every_sentence_gets_a_tree_in_the_treebanks_labels(words):
    parsed, bits = PARSER.best(words)
    assert [word for word, _ in tagged_words(parsed)] == words
    assert {node.label for node in parsed.subtrees()} <= {
        node.label for known in TREES for node in known.subtrees()
    }
    grammar, terminals = PARSER.grammar_for(words)
    assert grammar.bits(terminals) == pytest.approx(PARSER.bits(words))
    assert PARSER.bits(words) <= bits + 1e-9


def test_training_trees_come_back():
    assert [PARSER.parse(known.leaves()) for known in (TREES[0], TREES[3])] == [TREES[0], TREES[3]]
    assert tagged_words(PARSER.parse(["(", "ants", ")"]))[0] == ("(", "-LRB-")


def test_the_order_of_trees_changes_nothing():
    assert language.learn_parser(reversed(TREES)).grammar == PARSER.grammar


def test_tidying():
    raw = tree("( (S (NP-SBJ-1 (-NONE- *)) (VP=2 (VB go) (-LRB- -LRB-))) )")
    assert tidy(raw) == tree("(ROOT (S (VP (VB go) (-LRB- -LRB-))))")
    assert tidy(tree("(UH Ouch)")) == tidy(tree("(TOP (UH Ouch))")) == tree("(ROOT (UH Ouch))")


def test_a_deep_tree_needs_no_recursion():
    deep = tree("(S (N a) " * 3000 + ")" * 3000)
    assert language.learn_parser([deep]).parse(["a", "a"]) == tree("(ROOT (S (N a) (S (N a))))")


def test_brackets_counted_on_paper():
    gold = tree("(S (NP (NP (N a))) (VP (V b) (PRT (R c))) (. .))")
    parsed = tree("(S (NP (N a)) (VP (V b) (ADVP (R c)) (N .)))")
    wrong = tree("(S (NP (N a) (V b)) (R c) (. .))")
    score = language.bracket_score([gold, gold], [parsed, wrong])
    assert (score.gold, score.parsed, score.matched) == (10, 6, 5)
    assert (score.precision, score.recall, score.f1) == (5 / 6, 5 / 10, 10 / 16)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: language.learn_parser([]), "no trees"),
        (lambda: language.learn_parser(LINES), "not a Tree"),
        (lambda: language.learn_parser([tree("(NP the dog)")]), "'the' has no tag"),
        (lambda: language.learn_parser([tree("(S (-NONE- *))")]), "no words"),
        (lambda: PARSER.parse([]), "no words"),
        (lambda: PARSER.parse("swat flies"), "single string"),
        (lambda: PARSER.parse(["flies"] * 1000), "limit"),
        (lambda: language.bracket_score(TREES, TREES[1:]), "4 gold trees and 3"),
        (lambda: language.bracket_score(TREES, TREES[::-1]), "different words"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_short_real_sentences(data):
    train, dev = (language.read_trees(data / "gum" / f"{p}.ptb.gz") for p in ("train", "dev"))
    parser, short = language.learn_parser(train), [t for t in dev if len(t.leaves()) <= 12]
    assert language.bracket_score(short, [parser.parse(t.leaves()) for t in short]).f1 > 0.7
