"""`yoke phylo score` gives IQ-TREE's likelihoods, and fits as well."""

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
    """Returns IQ-TREE's log-likelihood of the alignment on the demo's tree."""
    program = shutil.which("iqtree2") or shutil.which("iqtree")
    if not program:
        (pytest.fail if "CI" in os.environ else pytest.skip)("this needs IQ-TREE")

    def run(alignment, model, *flags):
        command = [program, "-s", alignment, "-te", TREE, "-m", model, "-keep-ident", "-redo", "-quiet", "-seed", "1"]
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
