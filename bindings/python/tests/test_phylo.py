import math

import pytest
from Bio import AlignIO

import yoke

PAIR = {"a": "ACGTACGTAC", "b": "acgtacgtGG"}


def jukes_cantor(length):
    """Returns the likelihoods of a site at which two taxa agree, and of one at which they differ."""
    change = (1 - math.exp(-4 * length / 3)) / 4
    return math.log((1 - 3 * change) / 4), math.log(change / 4)


def test_two_taxa_follow_the_formula():
    scores = yoke.score_trees(PAIR, ["(a:0.1,b:0.2);", "(a:1,b:0);"], "JC", site_likelihoods=True)
    for score, name, length in zip(scores, "12", [0.3, 1], strict=True):
        same, different = jukes_cantor(length)
        assert score.name == name
        assert score.log_likelihood == pytest.approx(8 * same + 2 * different)
        assert score.site_log_likelihoods == pytest.approx([same] * 8 + [different] * 2)


def test_a_fit_finds_the_jukes_cantor_distance():
    [fitted] = yoke.score_trees(PAIR, "(a,b);", "JC", optimize="branches")
    same, different = jukes_cantor(-0.75 * math.log(1 - 4 * 0.2 / 3))
    assert fitted.log_likelihood == pytest.approx(8 * same + 2 * different)
    assert yoke.score_trees(PAIR, fitted.newick, fitted.model)[0].log_likelihood == pytest.approx(fitted.log_likelihood)


def test_files_records_and_servers_agree(demo, server):
    alignment, tree = demo / "simulated_alignment.nex", demo / "simulated_tree.nwk"
    [expected] = yoke.score_trees(str(alignment), str(tree), "HKY{4}+G4{0.5}")
    records = AlignIO.read(alignment, "nexus")
    scores = yoke.score_trees(records, [tree, tree.read_text()], "HKY{4}+G4{0.5}", devices=server.address)
    assert [score.log_likelihood for score in scores] == [expected.log_likelihood] * 2


def test_mistakes_name_their_cause(demo):
    twice = list(AlignIO.read(demo / "simulated_alignment.nex", "nexus"))[:1] * 2
    for alignment, trees, message in [
        (PAIR, ["(a:1,b:1);", "(a:1,c:1);"], "tree 2: the tree has 'c'"),
        (PAIR, "(a:1,b:1", "tree 1"),
        ({"a": "AC", "b": "A"}, "(a:1,b:1);", "unequal length"),
        (["AC", "AG"], "(a:1,b:1);", "need names"),
        (twice, "(a:1,b:1);", "'t01' twice"),
    ]:
        with pytest.raises(ValueError, match=message):
            yoke.score_trees(alignment, trees, "JC")
