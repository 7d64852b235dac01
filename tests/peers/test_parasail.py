"""`yoke align` gives parasail's scores, and each CIGAR earns its score."""

import random
import re
from typing import NamedTuple

import pytest
from Bio.Align import substitution_matrices
from Bio.Seq import reverse_complement

parasail = pytest.importorskip("parasail", reason="parasail has wheels only for x86-64")

BASES = "ACGT"
AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"

# parasail's `striped` functions can score too low when the two gap costs are equal, so these tests use `scan`.
PEERS = {
    "local": parasail.sw_scan_32,
    "global": parasail.nw_scan_32,
    "semiglobal": parasail.sg_scan_32,
    "infix": parasail.sg_dx_scan_32,
}


class Scoring(NamedTuple):
    flags: list
    matrix: parasail.Matrix
    scores: dict
    gap_open: int
    gap_extend: int

    def best_score(self, query, target, mode):
        score = PEERS[mode](query, target, self.gap_open, self.gap_extend, self.matrix).score
        return max(score, 0) if mode == "semiglobal" else score  # yoke allows an empty overlap, and parasail does not

    def score_of_cigar(self, row, query, target):
        query = query[int(row["query_begin"]) : int(row["query_end"])]
        target = target[int(row["target_begin"]) : int(row["target_end"])]
        if row["strand"] == "-":
            query = reverse_complement(query)
        score = i = j = 0
        for count, edit in re.findall(r"(\d+)(.)", row["cigar"]):
            length = int(count)
            if edit in "ID":
                score -= self.gap_open + (length - 1) * self.gap_extend
            else:
                columns = list(zip(query[i : i + length], target[j : j + length], strict=True))
                assert {a == b for a, b in columns} == {edit == "="}
                score += sum(self.scores[column] for column in columns)
            i += length * (edit != "D")
            j += length * (edit != "I")
        assert (i, j) == (len(query), len(target))
        return score


def dna_scoring(match, mismatch, gap_open, gap_extend):
    flags = ["--match", match, "--mismatch", mismatch, "--gap-open", gap_open, "--gap-extend", gap_extend]
    scores = {(a, b): match if a == b else mismatch for a in BASES for b in BASES}
    return Scoring(flags, parasail.matrix_create(BASES, match, mismatch), scores, gap_open, gap_extend)


LINEAR = dna_scoring(2, -1, 1, 1)
AFFINE = dna_scoring(2, -3, 5, 2)
READS = dna_scoring(1, -4, 7, 1)
PROTEIN = Scoring([], parasail.blosum62, dict(substitution_matrices.load("BLOSUM62").items()), 12, 1)


class Simulator(random.Random):
    def sequence(self, letters, length):
        return "".join(self.choices(letters, k=length))

    def relative(self, original, letters, divergence):
        """A copy in which that fraction of the positions has changed, a fifth of them by an insertion or deletion."""
        pieces, position = [], 0
        while position < len(original):
            change = self.randrange(10) if self.random() < divergence else None
            if change == 0:
                position += self.randrange(8)
            elif change == 1:
                pieces.append(original[position] + self.sequence(letters, 1 + self.randrange(8)))
            else:
                pieces.append(original[position] if change is None else self.choice(letters))
            position += 1
        return "".join(pieces) or original


@pytest.fixture
def align(yoke_table, tmp_path):
    def run(queries, targets, *flags):
        for name, sequences in ("queries.fa", queries), ("targets.fa", targets):
            (tmp_path / name).write_text("".join(f">{index}\n{each}\n" for index, each in enumerate(sequences)))
        return yoke_table("align", "queries.fa", "targets.fa", "--quiet", *flags)

    return run


def check_pairs(align, queries, targets, scoring, mode):
    expected = [scoring.best_score(query, target, mode) for query, target in zip(queries, targets, strict=True)]
    flags = ["--pairs", "--mode", mode, *scoring.flags]
    assert [int(row["score"]) for row in align(queries, targets, *flags, "--score-only")] == expected
    rows = align(queries, targets, *flags)
    assert [int(row["score"]) for row in rows] == expected
    assert list(map(scoring.score_of_cigar, rows, queries, targets)) == expected


@pytest.mark.parametrize("mode", PEERS)
@pytest.mark.parametrize(
    ("letters", "scoring"),
    [(BASES, LINEAR), (BASES, AFFINE), (BASES, READS), (AMINO_ACIDS, PROTEIN)],
    ids=["linear", "affine", "reads", "protein"],
)
def test_pairs_of_many_lengths_and_divergences(align, letters, scoring, mode):
    simulator = Simulator(1)
    queries = [simulator.sequence(letters, length) for length in [*range(1, 300, 7), 700, 1500, 3000]]
    targets = [
        simulator.sequence(letters, simulator.randrange(40))
        + simulator.relative(query, letters, simulator.choice([0.01, 0.1, 0.3, 1]))
        for query in queries
    ]
    check_pairs(align, queries, targets, scoring, mode)


@pytest.mark.parametrize("mode", ["local", "global"])
def test_a_pair_whose_score_exceeds_16_bits(align, mode):
    simulator = Simulator(2)
    query = simulator.sequence(BASES, 8000)
    target = simulator.relative(query, BASES, 0.02)
    scoring = dna_scoring(10, -15, 25, 10)
    assert scoring.best_score(query, target, mode) > 2**16
    check_pairs(align, [query], [target], scoring, mode)


def test_reads_on_both_strands(align):
    simulator = Simulator(3)
    genome = simulator.sequence(BASES, 3000)
    reads = [simulator.relative(genome[start : start + 150], BASES, 0.04) for start in range(0, 2850, 30)]
    reads[1::2] = map(reverse_complement, reads[1::2])
    rows = align(reads, [genome], "--strand", "both", *READS.flags)
    assert [row["strand"] for row in rows] == ["+-"[index % 2] for index in range(len(reads))]
    for row, read in zip(rows, reads, strict=True):
        best = max(READS.best_score(strand, genome, "local") for strand in (read, reverse_complement(read)))
        assert int(row["score"]) == READS.score_of_cigar(row, read, genome) == best


def test_a_protein_search_ranks_the_same_targets_first(align):
    simulator = Simulator(4)
    ancestors = [simulator.sequence(AMINO_ACIDS, simulator.randrange(30, 600)) for _ in range(60)]
    database = [simulator.relative(each, AMINO_ACIDS, change) for change in (0.1, 0.4, 0.7) for each in ancestors]
    queries = ancestors[:6]
    scores = [[PROTEIN.best_score(query, target, "local") for target in database] for query in queries]
    assert [int(row["score"]) for row in align(queries, database, "--score-only")] == [s for row in scores for s in row]

    rows = align(queries, database, "--top", 5)
    ranked = [sorted(enumerate(row), key=lambda hit: -hit[1])[:5] for row in scores]
    assert [(int(row["target"]), int(row["score"])) for row in rows] == [hit for hits in ranked for hit in hits]
    for row in rows:
        assert PROTEIN.score_of_cigar(row, queries[int(row["query"])], database[int(row["target"])]) == int(
            row["score"]
        )
