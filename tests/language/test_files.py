import gzip

import nltk
import pytest

from activitygrammar import InputError, language

EXPECTED = [[("Café", "N"), (",", "P"), ('"', "Q"), ("#", "S")], [("NA", "N")]]
COLUMNS = 'Café\tN\n,\tP\n"\tQ\n#\tS\n\nNA\tN\n'


def conllu(*words):
    return "".join(f"{i}\t{word}\t_\t{tag}\tx{tag}\t_\t_\t_\t_\t_\n" for i, word, tag in words)


CONLLU = (
    "# text = Café,\n"
    + conllu(("1-2", "Café,", "_"), (1, "Café", "N"), (2, ",", "P"), ("2.1", "gone", "V"))
    + conllu((3, '"', "Q"), (4, "#", "S"))
    + "\n"
    + conllu((1, "NA", "N"))
)


@pytest.fixture
def write(tmp_path):
    def written(text, name="sample.txt", encoding="utf-8"):
        content = text.encode(encoding)
        (tmp_path / name).write_bytes(gzip.compress(content) if ".gz" in name else content)
        return tmp_path / name

    return written


@pytest.mark.parametrize(
    "text",
    [
        COLUMNS,
        CONLLU,
        COLUMNS.replace("\t", "  "),
        COLUMNS.replace("\n", "\r\n"),
        COLUMNS.replace("\n", "\t\n"),
        COLUMNS.replace('"', '""""'),
        COLUMNS.replace("\n\n", "\n \n\n").rstrip(),
        "\ufeff# a comment\n# sent_id = 1\n" + COLUMNS,
        "-DOCSTART-\t-X-\n\n" + COLUMNS,
        'word,tag\nCafé,N\n",",P\n"""",Q\n#,S\n,\nNA,N\n',
        'sep=;\nTag;Word\nN;Café\nP;,\nQ;""""\nS;#\n;\nN;NA\n',
        'Sentence #,Word,POS\ns1,Café,N\n,",",P\n,"""",Q\n,#,S\ns2,NA,N\n',
    ],
)
def test_the_same_sentences_however_they_are_saved(write, text):
    assert language.read_tagged(write(text)) == EXPECTED


def test_packed_and_utf16(write):
    assert language.read_tagged(write(CONLLU, "a.conllu.gz")) == EXPECTED
    assert language.read_tagged(write(COLUMNS, encoding="utf-16")) == EXPECTED


def test_choosing_columns(write):
    assert language.read_tagged(write(CONLLU), tag="xpos")[1] == [("NA", "xN")]
    assert language.read_tagged(write("1\tNew York\tN\n"), word=2, tag=3) == [[("New York", "N")]]
    assert language.read_tagged(write("Wort,Art\nAmeise,N"), word="wort", tag="art") == [
        [("Ameise", "N")]
    ]
    with pytest.raises(InputError, match="no column 5"):
        language.read_tagged(write(COLUMNS), tag=5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tN\nb\nc\tN\n", "line 2: expected 2 columns"),
        ("a\tN\nb\tN\nc\tN\tX\n", "line 3: expected 2 columns"),
        ("a\tN\nb\tN\n#\n", "line 3: expected 2 columns"),
        ("a\tN\n\nb\t\n", "line 3: the tag is missing"),
        ("1\ta\tN\n2\tb\tN\n", "line 1: the first column is all numbers"),
        ("the/D ants/N\nflies/N bite/V\n", "line 1: .*word/tag"),
        ("the_D ants_N\nflies_N bite_V\n", "line 1: .*word/tag"),
        ("ants/N ,/, bite/V\nouch/UH\n", "line 1: .*word/tag"),
        (conllu((1, "a", "N"), (3, "b", "N")), "line 2: expected word 2"),
        (conllu((1, "a", "N"), (1, "b", "N")), "line 2: expected word 2"),
        (conllu((1, "a", "N"), ("x", "b", "N")), "line 2: this is not CoNLL-U"),
        (conllu((1, "a", "N"), (2, "b", "_")), "line 2: the word has no upos"),
        (conllu((1, "a", "N")) + "2\tb\t_\tN\n", "line 2: CoNLL-U has 10 columns"),
        (conllu((1, "a", "N")) + conllu((2, "b\tc", "N")), "line 2: CoNLL-U has 10 columns"),
        ("\n\n", "no tagged words"),
        ("word,tag\n", "no tagged words"),
    ],
)
def test_malformed_tagged_text(write, text, message):
    with pytest.raises(InputError, match=rf"sample\.txt.*{message}"):
        language.read_tagged(write(text))


def test_brackets_on_many_lines(write):
    text = "*x* banner *x*\n( (S (NP-SBJ (# #)\n\t(CD 1\u00a0000))\n))(\nUH Ouch)"
    assert [repr(tree) for tree in language.read_trees(write(text))] == [
        r"(ROOT (S (NP-SBJ (# '#') (CD '1\xa0000'))))",
        "(UH 'Ouch')",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(N a)\n(S (N b)\n(N c)\n", "line 2: the tree that opens here lacks 1"),
        ("(N a)\n\n(N b))\n", r"line 3: '\)' stands outside"),
        ("(N a)\nstray", "line 2: 'stray' stands outside"),
        ("(S\n(N))", r"line 2: \(N\) is empty"),
        ("( (N a)\n( (N b) )", "line 2: a bracket has no label"),
        ("", "no trees"),
    ],
)
def test_malformed_brackets(write, text, message):
    with pytest.raises(InputError, match=message):
        language.read_trees(write(text))


def test_real_files_are_read_as_others_read_them(data):
    path = data / "gum" / "dev.ptb.gz"
    theirs = map(nltk.Tree.fromstring, gzip.decompress(path.read_bytes()).decode().splitlines())
    for ours, tree in zip(language.read_trees(path), theirs, strict=True):
        assert list(ours.leaves()) == tree.leaves()
        assert [n.label.name for n in ours.subtrees()] == [n.label() for n in tree.subtrees()]
    path = data / "ewt" / "dev.tsv.gz"
    lines = gzip.decompress(path.read_bytes()).decode().split("\n")
    pairs = [pair for sentence in language.read_tagged(path, tag=3) for pair in sentence]
    assert pairs == [tuple(line.split("\t")[::2]) for line in lines if line]
