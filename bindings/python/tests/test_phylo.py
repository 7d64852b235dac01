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


def test_partitions_are_fitted_and_can_be_given_back(tmp_path):
    genes = tmp_path / "genes.txt"
    genes.write_text("DNA, first = 1-4 9\nDNA, second = 5-8 10\n")
    pair = {"a": "ACGTACGTAC", "b": "ACGTACGAGG"}
    [fitted] = yoke.score_trees(pair, "(a,b);", "JC", partitions=genes, optimize="all")
    expected = 4 * math.log(0.8 / 4) + math.log(0.2 / 12) + 3 * math.log(0.6 / 4) + 2 * math.log(0.4 / 12)
    assert fitted.log_likelihood == pytest.approx(expected)
    genes.write_text(fitted.model)
    assert yoke.score_trees(pair, fitted.newick, partitions=genes)[0].log_likelihood == pytest.approx(expected)
    with pytest.raises(ValueError, match="a model or a partition file"):
        yoke.score_trees(pair, fitted.newick)


def test_the_bootstrap_of_two_trees_is_binomial():
    # The longer tree wins, by more than a tie's 0.5, in the replicates that have at least 3 of the differing sites.
    trees = ["(a:0.01,b:0);", "(a:2,b:0);"]
    short, long = yoke.score_trees(PAIR, trees, "JC", test=True, replicates=20_000, seed=5)
    at_most_two = sum(math.comb(10, k) * 0.2**k * 0.8 ** (10 - k) for k in range(3))
    assert short.bp_rell == pytest.approx(at_most_two, abs=0.015)
    assert long.delta_lnl == pytest.approx(short.log_likelihood - long.log_likelihood)
    assert yoke.score_trees(PAIR, trees, "JC")[0].p_au is None


def test_warnings_say_what_is_left_out_or_doubtful(tmp_path):
    nexus = tmp_path / "pair.nex"
    nexus.write_text(
        "#NEXUS begin data; dimensions ntax=2 nchar=4; matrix a ACGT b ACGA; end;"
        "begin assumptions; exset * x = 4; end;"
        "begin trees; tree STATE_0 = (a:1,b:1); tree STATE_1 = (a:1,b:2); end;"
    )
    same, _ = jukes_cantor(2)
    with pytest.warns(RuntimeWarning, match="excludes 1 of its 4 sites"):
        assert yoke.score_trees(nexus, "(a:1,b:1);", "JC")[0].log_likelihood == pytest.approx(3 * same)
    with pytest.warns(RuntimeWarning, match="the lengths are times, and the tree has no clock rates") as caught:
        yoke.score_trees(PAIR, nexus, "JC")
    assert [warning.filename for warning in caught] == [__file__]
    (tmp_path / "genes.txt").write_text("JC, gene = 1-8")
    with pytest.warns(RuntimeWarning, match="2 of the sites, starting with site 9"):
        yoke.score_trees(PAIR, "(a:1,b:1);", partitions=tmp_path / "genes.txt")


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
