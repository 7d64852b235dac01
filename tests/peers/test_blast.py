"""`yoke align` finds what BLAST finds, with the same scores, ranges and frames."""

import os
import random
import shutil
import subprocess

import pytest
from Bio.Data import CodonTable
from Bio.Seq import reverse_complement

AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"


@pytest.fixture
def compare(yoke, tmp_path):
    """Runs both programs on one pair. Returns their rows of BLAST's format 6, each as a sorted list."""
    if not shutil.which("blastn"):
        (pytest.fail if "CI" in os.environ else pytest.skip)("this needs BLAST")

    def run(query, target, blast, *flags):
        (tmp_path / "q.fa").write_text(f">q\n{query}\n")
        (tmp_path / "t.fa").write_text(f">t\n{target}\n")
        kind = "nucl" if set(target) <= set("ACGT") else "prot"
        subprocess.check_output(["makeblastdb", "-in", "t.fa", "-dbtype", kind], cwd=tmp_path)
        command = [*blast.split(), "-query", "q.fa", "-db", "t.fa", "-evalue", "1e-6", "-outfmt", "6"]
        outputs = [
            yoke("align", "q.fa", "t.fa", "--quiet", "--format", "blast6", "--hits", "all", "--evalue", "1e-6", *flags),
            subprocess.check_output(command, cwd=tmp_path, text=True),
        ]
        return [sorted(line.split("\t") for line in output.splitlines()) for output in outputs]

    return run


def assert_same_hits(ours, theirs, count):
    assert len(ours) == count
    assert [row[:10] for row in ours] == [row[:10] for row in theirs]
    assert [float(row[11]) for row in ours] == pytest.approx([float(row[11]) for row in theirs], abs=1)  # it rounds


def with_substitutions(source, sequence, letters, count):
    """Changes so many letters, but none near the ends, where two programs may stop at different ties."""
    changed = list(sequence)
    for position in source.sample(range(15, len(sequence) - 15), count):
        changed[position] = source.choice(letters)
    return "".join(changed)


def test_copies_of_a_gene_on_both_strands(compare):
    source = random.Random(1)
    gene = "".join(source.choices("ACGT", k=200))
    copies = [with_substitutions(source, gene, "ACGT", count) for count in (0, 5, 10, 20)]
    copies[1::2] = map(reverse_complement, copies[1::2])
    genome = "".join("".join(source.choices("ACGT", k=5000)) + copy for copy in copies)
    ours, theirs = compare(gene, genome, "blastn -task blastn -dust no")
    assert_same_hits(ours, theirs, 4)
    # blastn rounds an odd score down, which raises its E-value by a factor of 1.9.
    assert all(0.4 < float(a[10]) / float(b[10]) < 1.3 for a, b in zip(ours, theirs, strict=True))


@pytest.mark.parametrize("code", [1, 2, 6])
def test_translated_copies_in_several_frames(compare, code):
    source = random.Random(code)
    protein = "".join(source.choices(AMINO_ACIDS, k=70))
    codons = CodonTable.unambiguous_dna_by_id[code].forward_table
    genome = ""
    for index in range(4):
        variant = with_substitutions(source, protein, AMINO_ACIDS, 3 * index)
        gene = "".join(source.choice([codon for codon in codons if codons[codon] == each]) for each in variant)
        genome += "".join(source.choices("ACGT", k=400 + index)) + (reverse_complement(gene) if index % 2 else gene)
    plain = "-comp_based_stats 0 -seg no"
    flags = ["--genetic-code", code, "--translate"]
    assert_same_hits(
        *compare(protein, genome, f"tblastn {plain} -sum_stats false -db_gencode {code}", *flags, "target"), 4
    )
    assert_same_hits(
        *compare(genome, protein, f"blastx {plain} -sum_stats false -query_gencode {code}", *flags, "query"), 4
    )
