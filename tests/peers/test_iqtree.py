"""`yoke phylo score` gives IQ-TREE's likelihoods, fits as well, and tests trees alike."""

import itertools
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from Bio import AlignIO

DEMO = Path(__file__).parents[2] / "demo"
TREE = DEMO / "simulated_tree.nwk"


@pytest.fixture
def iqtree(tmp_path):
    """Returns IQ-TREE's log-likelihood of the alignment on the demo's tree. The model may be a partition file."""
    program = shutil.which("iqtree2") or shutil.which("iqtree")
    if not program:
        (pytest.fail if "CI" in os.environ else pytest.skip)("this needs IQ-TREE")

    def run(alignment, model, *flags, tree=TREE):
        command = [program, "-s", alignment, "-te", tree, "-keep-ident", "-redo", "-quiet", "-seed", "1"]
        command += ["-p" if isinstance(model, Path) else "-m", model]
        subprocess.check_call([*command, "-pre", "peer", *flags], cwd=tmp_path, stdout=subprocess.DEVNULL)
        return float(re.search(r"Log-likelihood of the tree: (\S+)", (tmp_path / "peer.iqtree").read_text())[1])

    return run


def write_alignment(path, rewrite):
    records = AlignIO.read(DEMO / "simulated_alignment.nex", "nexus")
    path.write_text("".join(f">{record.id}\n{rewrite(str(record.seq))}\n" for record in records))
    return path


@pytest.fixture
def dna(tmp_path):
    """The demo's alignment, with gaps and ambiguity codes at 3% of its positions."""
    source = random.Random(1)

    def blur(row):
        return "".join(source.choice("-N?RYSWKMBDHV") if source.random() < 0.03 else base for base in row)

    return write_alignment(tmp_path / "dna.fa", blur)


@pytest.fixture
def protein(tmp_path):
    """The demo's alignment, with an amino acid in place of each three bases."""

    def recode(row):
        codons = re.findall("...", row.translate(str.maketrans("ACGT", "0123")))
        return "".join("ARNDCQEGHILKMFPSTWYV"[int(codon, 4) % 20] for codon in codons)

    return write_alignment(tmp_path / "protein.fa", recode)


@pytest.fixture
def variable(dna):
    """The sites of `dna` that have two different bases."""
    records = AlignIO.read(dna, "fasta")
    sites = [site for site in range(600) if len(set(records[:, site]) & set("ACGT")) > 1]
    dna.write_text("".join(f">{record.id}\n{''.join(record[site] for site in sites)}\n" for record in records))
    return dna


@pytest.fixture
def gappy(dna):
    """As `dna`, but the first three taxa have no data in the first half."""
    lines = dna.read_text().splitlines()
    for row in 1, 3, 5:
        lines[row] = "-" * 300 + lines[row][300:]
    dna.write_text("\n".join(lines) + "\n")
    return dna


MATRICES = """Poisson Dayhoff DCMut JTTDCMut VT Blosum62 PMB mtREV mtMAM mtART mtZOA mtMet mtVer mtInv cpREV rtREV HIVb
HIVw FLU FLAVI Q.pfam Q.pfam_gb Q.LG Q.bird Q.insect Q.mammal Q.plant Q.yeast"""


@pytest.mark.parametrize(
    ("kind", "model"),
    [
        ("dna", "JC"),
        ("dna", "K80{3}"),
        ("dna", "F81+G7{0.3}"),
        ("dna", "HKY{3}+I{0.3}"),
        ("dna", "TN{2,5}"),
        ("dna", "TIM2{2,5,3}"),
        ("dna", "TVM{2,5,3,7}"),
        ("dna", "GTR{1.5,4,0.8,1.2,5}+F{0.3,0.2,0.22,0.28}+I{0.2}+G4{0.8}"),
        ("dna", "TPM1uf{2,5}"),
        ("dna", "TPM2{2,5}+FQ"),
        ("dna", "TPM2u{2,5}"),
        ("dna", "TPM3{2,5}+FQ"),
        ("dna", "TPM3u{2,5}"),
        ("dna", "010203{2,5,3}"),
        ("dna", "HKY{3}+R3{0.5,0.2,0.3,1,0.2,3}"),
        ("variable", "K80{3}+ASC"),
        ("variable", "HKY{3}+ASC+G4{0.7}"),
        ("variable", "TN{2,5}+ASC+R2{0.6,0.5,0.4,1.75}"),
        ("protein", "MIX{LG4M1,LG4M2,LG4M3,LG4M4}+I{0.2}*G4{0.5}"),
        ("protein", "MIX{LG4X1,LG4X2,LG4X3,LG4X4}*R4{0.1,0.2,0.2,0.5,0.3,1,0.4,1.45}"),
        ("protein", "JTT"),
        ("protein", "WAG+F"),
        ("protein", "LG+G4{0.7}"),
    ],
)
def test_likelihoods_with_all_parameters_given(yoke_table, iqtree, request, kind, model):
    alignment = request.getfixturevalue(kind)
    expected = iqtree(alignment, model, "-blfix")
    for precision, tolerance in ("double", 1e-3), ("single", 3e-6 * -expected):
        [row] = yoke_table("phylo", "score", alignment, TREE, "--model", model, "--precision", precision)
        assert float(row["lnl"]) == pytest.approx(expected, abs=tolerance)


@pytest.mark.parametrize(("model", "optimize"), [("JC", "branches"), ("GTR+F+G4", "all")])
def test_fits_reach_the_same_maximum(yoke_table, iqtree, dna, model, optimize):
    [row] = yoke_table("phylo", "score", dna, TREE, "--model", model, "--optimize", optimize)
    assert float(row["lnl"]) == pytest.approx(iqtree(dna, model, "-me", "0.0001"), abs=0.05)


def test_published_matrices(yoke_table, iqtree, protein, tmp_path):
    """Each matrix has a copy of the alignment as its partition, so one run of each program gives all their sites."""
    names = MATRICES.split()
    lines = protein.read_text().splitlines()
    protein.write_text("".join(f"{line if line[0] == '>' else line * len(names)}\n" for line in lines))
    genes = tmp_path / "genes.txt"
    genes.write_text("".join(f"{name}, p{i} = {200 * i + 1}-{200 * i + 200}\n" for i, name in enumerate(names)))
    iqtree(protein, names[0], "-q", genes, "-blfix", "-wpl")
    expected = (tmp_path / "peer.partlh").read_text().split()[-len(names) :]
    sites = yoke_table("phylo", "score", protein, TREE, "-p", genes, "-o", "total.tsv", "--site-likelihoods", "-")
    for i, name in enumerate(names):
        found = sum(float(site["lnl"]) for site in sites[200 * i : 200 * i + 200])
        assert found == pytest.approx(float(expected[i]), abs=0.01), name


def test_gamma_medians(yoke_table, iqtree, dna):
    [row] = yoke_table("phylo", "score", dna, TREE, "--model", "JC+G4a{0.5}")
    assert float(row["lnl"]) == pytest.approx(iqtree(dna, "JC+G4{0.5}", "-blfix", "--gamma-median"), abs=1e-3)


def test_protein_gtr_in_both_spellings(yoke_table, iqtree, protein, tmp_path):
    source = random.Random(2)
    rates = {pair: str(source.randint(1, 30)) for pair in itertools.combinations(range(20), 2)}
    rates[18, 19] = "1"
    lower = [rates[column, row] for row in range(20) for column in range(row)]
    (tmp_path / "rates.dat").write_text(" ".join(lower + ["0.05"] * 20) + "\n")
    expected = iqtree(protein, "rates.dat+F", "-blfix")
    for model in f"GTR20{{{','.join(lower[:-1])}}}", f"PROTGTR{{{'/'.join(rates.values())}}}", "PROTGTR{rates.dat}+F":
        [row] = yoke_table("phylo", "score", protein, TREE, "--model", model)
        assert float(row["lnl"]) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("kind", "model"), [("dna", "TPM2+FQ+R3"), ("variable", "HKY+ASC+G4"), ("protein", "LG4M")])
def test_iqtree_reads_a_fitted_model_and_fits_no_better(yoke_table, iqtree, request, kind, model):
    alignment = request.getfixturevalue(kind)
    [row] = yoke_table("phylo", "score", alignment, TREE, "-m", model, "--optimize", "all", "--fitted-trees", "fit.nwk")
    assert float(row["lnl"]) == pytest.approx(iqtree(alignment, row["model"], "-blfix", tree="fit.nwk"), abs=1e-3)
    assert float(row["lnl"]) > iqtree(alignment, model) - 0.01


def write_partitions(path, *models):
    ranges = r"1-300\3, 2-300\3", r"3-300\3", "301-600"
    path.write_text("".join(f"{model}, gene{i} = {ranges[i]}\n" for i, model in enumerate(models)))
    return path


def test_the_partitions_that_iqtree_has_fitted(yoke_table, iqtree, gappy, tmp_path):
    expected = iqtree(gappy, write_partitions(tmp_path / "genes.txt", "GTR+G", "HKY+FO+I", "TIM2e+I+R2"))
    [row] = yoke_table("phylo", "score", gappy, "peer.treefile", "--partitions", "peer.best_model.nex")
    assert float(row["lnl"]) == pytest.approx(expected, abs=1e-3)


def test_partitions_fit_alike_and_iqtree_reads_the_result(yoke_table, iqtree, gappy, tmp_path):
    genes = write_partitions(tmp_path / "genes.txt", "TN+G", "K80+I", "F81+G")
    fit = "--optimize", "all", "--fitted-trees", "fit.nwk"
    [row] = yoke_table("phylo", "score", gappy, TREE, "--partitions", genes, *fit)
    assert float(row["lnl"]) == pytest.approx(iqtree(gappy, genes, "-me", "0.0001"), abs=0.05)
    genes.write_text(row["model"])
    assert float(row["lnl"]) == pytest.approx(iqtree(gappy, genes, "-blfix", tree="fit.nwk"), abs=1e-3)


@pytest.mark.parametrize("is_partitioned", [False, True])
def test_trees_are_tested_alike(yoke_table, iqtree, tmp_path, is_partitioned):
    # Each site of five sequences is shuffled, so that all 15 topologies compete.
    source = random.Random(3)
    records = AlignIO.read(DEMO / "simulated_alignment.nex", "nexus")[::4]
    rows = zip(*(source.sample(records[:, site], 5) for site in range(600)), strict=True)
    (tmp_path / "five.fa").write_text("".join(f">t{taxon}\n{''.join(row)}\n" for taxon, row in enumerate(rows)))
    orders = [order for order in itertools.permutations(range(5)) if order[1] > order[0] < order[2] < order[3]]
    trees = ["((t{}:0.1,t{}:0.1):0.02,(t{}:0.1,t{}:0.1):0.02,t{}:0.1);\n".format(*order) for order in orders]
    (tmp_path / "first.nwk").write_text(trees[0])
    (tmp_path / "all.nwk").write_text("".join(trees))

    model = write_partitions(tmp_path / "genes.txt", "K80", "JC", "HKY") if is_partitioned else "K80{3}+G4{0.5}"
    iqtree("five.fa", model, "-blfix", "-z", "all.nwk", "-zb", "10000", "-au", tree="first.nwk")
    table = (tmp_path / "peer.iqtree").read_text().split("bp-RELL")[1].splitlines()[2:17]
    flags = ("--partitions", "peer.best_model.nex") if is_partitioned else ("--model", model)
    results = yoke_table("phylo", "score", "five.fa", "all.nwk", *flags, "--test", "--replicates", 50_000)
    for row, line in zip(results, table, strict=True):
        _, _, delta, bp, kh, sh, _, au = (float(word) for word in line.split() if word not in "+-")
        # IQ-TREE's proportions have a standard deviation of up to 0.005, and its AU test of up to 0.017.
        found = [float(row[column]) for column in ("delta_lnl", "bp_rell", "p_kh", "p_sh")]
        assert found == pytest.approx([delta, bp, kh, sh], abs=0.02)
        assert float(row["p_au"]) == pytest.approx(au, abs=0.06)
