import gzip
import random
import re
import subprocess

import pandas
import pytest
from Bio import SeqIO
from Bio.Align import PairwiseAligner, substitution_matrices
from Bio.Data import CodonTable
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

import yoke


def random_sequences(seed, letters="ACGT"):
    source = random.Random(seed)
    return ["".join(source.choices(letters, k=source.randrange(1, 60))) for _ in range(12)]


@pytest.mark.parametrize("mode", ["local", "global"])
def test_scores_are_biopythons_and_cigars_earn_them(mode):
    queries, targets = random_sequences(1), random_sequences(2)
    peer = PairwiseAligner(mode=mode, match_score=2, mismatch_score=-1, gap_score=-1)
    hits = yoke.align(queries, targets, 2, -1, 1, 1, mode=mode, strand="forward")
    assert [hit.score for hit in hits] == [peer.score(query, target) for query in queries for target in targets]
    for hit in hits:
        edits = "".join(edit * int(count) for count, edit in re.findall(r"(\d+)(.)", hit.cigar))
        assert hit.score == 3 * edits.count("=") - len(edits)
        assert hit.query_end - hit.query_begin == len(edits.replace("D", ""))
        assert hit.target_end - hit.target_begin == len(edits.replace("I", ""))


def test_a_matrix_brings_blasts_gaps_and_statistics():
    queries, targets = (random_sequences(seed, "ARNDCQEGHILKMFPSTWYV") for seed in (3, 4))
    matrix = substitution_matrices.load("BLOSUM62")
    peer = PairwiseAligner(mode="local", substitution_matrix=matrix, open_gap_score=-12, extend_gap_score=-1)
    hits = yoke.align(queries, targets, matrix="BLOSUM62", top=1)
    assert [hit.score for hit in hits] == [max(peer.score(query, each) for each in targets) for query in queries]
    assert all(hit.e_value > 0 for hit in hits)


@pytest.mark.parametrize("letters", ["ACGT", "ARNDCQEGHILKMFPSTWYV"])
@pytest.mark.parametrize(
    "options", [{}, {"top": 2, "ties": True}, {"preset": "needle"}, {"hits": 2, "min_identity": 70}]
)
def test_defaults_and_every_column_are_the_commands(command, tmp_path, letters, options):
    for name, seed in ("q.fa", 7), ("t.fa", 8):
        records = enumerate(random_sequences(seed, letters))
        (tmp_path / name).write_text("".join(f'>"r{index} a\tb\n{each}\n' for index, each in records))
    ours = pandas.DataFrame(yoke.align(tmp_path / "q.fa", tmp_path / "t.fa", **options))
    ours = ours.drop(columns=["query_index", "target_index", "bit_score", "e_value"])
    flags = [f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}") for name, value in options.items()]
    arguments = [command, "align", "q.fa", "t.fa", "-o", "out.tsv", "--columns", ",".join(ours.columns), *flags]
    subprocess.check_call(arguments, cwd=tmp_path)
    theirs = pandas.read_csv(tmp_path / "out.tsv", sep="\t", dtype={"frame": str}, keep_default_na=False)
    pandas.testing.assert_frame_equal(ours, theirs, check_dtype=False, atol=1e-3)


@pytest.mark.parametrize(("preset", "mode", "end_gap"), [("needle", "global", 0), ("water", "local", -10)])
@pytest.mark.parametrize("matrix", ["BLOSUM62", "GONNET1992"])
def test_biopythons_matrices_and_decimals_give_its_scores(preset, mode, end_gap, matrix):
    queries, targets = (random_sequences(seed, "ARNDCQEGHILKMFPSTWYV") for seed in (9, 10))
    table = substitution_matrices.load(matrix)
    peer = PairwiseAligner(mode=mode, substitution_matrix=table, open_gap_score=-10, extend_gap_score=-0.5)
    peer.end_gap_score = end_gap
    expected = [peer.score(query, target) for query in queries for target in targets]
    for given in table, matrix.removesuffix("1992"):
        assert [hit.score for hit in yoke.align(queries, targets, matrix=given, preset=preset)] == pytest.approx(
            expected
        )


@pytest.mark.parametrize("code", sorted(CodonTable.unambiguous_dna_by_id))
def test_genetic_codes_are_biopythons(code):
    table = CodonTable.unambiguous_dna_by_id[code].forward_table
    codons = [a + b + c for a in "ACGT" for b in "ACGT" for c in "ACGT"]
    protein = "".join(table.get(codon, "*") for codon in codons)
    [hit] = yoke.align("".join(codons) + "GCNTAN", protein + "AW", translate="query", genetic_code=code, mode="global")
    assert (hit.frame, hit.query_row[:65]) == ("+1", protein + "A")


def test_one_set_of_named_pairs_meets_itself():
    hits = yoke.align([("a", "ACGTAC"), ("b", Seq("ACGTAA")), ("c", "TCGTAA")], preset="edit")
    assert [(hit.query, hit.target, hit.score) for hit in hits] == [("a", "b", -1), ("a", "c", -2), ("b", "c", -1)]


def test_a_rewarded_mismatch_warns():
    with pytest.warns(RuntimeWarning, match="rewards mismatches"):
        yoke.align("ACGTAC", "TTTGGG", match=2, mismatch=3)


def test_fields_are_the_commands_columns(command, tmp_path):
    (tmp_path / "q.fa").write_text(">q1\nTTACGGTCA\n>q2\nAACCGGATC\n")
    (tmp_path / "t.fa").write_text(">t1\nCCTGACCGTAAG\n>t2\nAACCGATC\n")
    flags = ["--match", "3", "--mismatch", "-2", "--gap-open", "4", "--gap-extend", "2", "--strand", "both"]
    header, *rows = subprocess.check_output(
        [command, "align", "q.fa", "t.fa", *flags], cwd=tmp_path, text=True
    ).splitlines()
    hits = yoke.align(tmp_path / "q.fa", str(tmp_path / "t.fa"), 3, -2, 4, 2, strand="both")
    assert [[str(getattr(hit, name)) for name in header.split()] for hit in hits] == [row.split() for row in rows]
    assert [(hit.query_index, hit.target_index) for hit in hits] == [(0, 0), (0, 1), (1, 0), (1, 1)]


def test_sequences_come_in_many_forms(tmp_path):
    plain, zipped = tmp_path / "x.fa", tmp_path / "x.fa.gz"
    plain.write_text(">x\nACGT\n")
    zipped.write_bytes(gzip.compress(b"\xef\xbb\xbf>x one\r\nac\r\ngt"))
    record = SeqRecord(Seq("ACGT"), id="x")
    named = [record, [record], SeqIO.parse(plain, "fasta"), {"x": "ACGT"}, {"x": record}, plain, str(zipped), [zipped]]
    unnamed = ["ACGT", b"ACGT", Seq("ACGT"), ["acgt"], (Seq("ACGT"),), iter(["ACGT"])]
    for name, forms in ("x", named), ("1", unnamed):
        for form in forms:
            assert [(hit.query, hit.score, hit.cigar) for hit in yoke.align(form, "TACGT")] == [(name, 8, "4=")], form
    assert yoke.align([], "ACGT") == yoke.align("ACGT", []) == []
    assert yoke.align("", "ACGT")[0].cigar == "*"


def test_any_devices_give_the_same_hits(server, monkeypatch):
    queries, targets = random_sequences(5), random_sequences(6)
    expected = yoke.align(queries, targets, pairs=True)
    assert len(expected) == 12
    for devices in server.address, yoke.open(threads=1), ["cpu@2", yoke.open(), server.address]:
        assert yoke.align(queries, targets, pairs=True, devices=devices) == expected
    monkeypatch.setenv("YOKE_DEVICES", "unix:absent.sock")
    with pytest.raises(yoke.IoError, match=r"absent\.sock"):
        yoke.align(queries, targets)


@pytest.mark.parametrize(
    ("queries", "options", "error", "message"),
    [
        ("AC-GT", {}, yoke.BadInput, '"-" as letter 3, and a sequence has only A to Z'),
        (["ACGT", "ACéGT"], {}, yoke.BadInput, "2"),
        ("absent.fa", {}, yoke.IoError, "absent.fa"),
        (">x\nACGT", {}, TypeError, "its path"),
        ([1], {}, TypeError, "not int"),
        (None, {}, TypeError, "not NoneType"),
        (["A", "C"], {"pairs": True}, yoke.BadInput, "targets"),
        ("A", {"mode": "glocal"}, yoke.InvalidArgument, "'semiglobal'"),
        ("A", {"gap_open": "dear"}, TypeError, "gap_open must be a number, not 'dear'"),
        ("A", {"gap_open": -1}, yoke.InvalidArgument, "gap"),
        ("A", {"matrix": "BLOSUM62", "match": 1}, yoke.InvalidArgument, "one or the other"),
        ("A", {"top": 0}, yoke.InvalidArgument, "top is 0"),
        ("A", {"devices": []}, yoke.InvalidArgument, "device"),
    ],
)
def test_mistakes_name_their_cause(queries, options, error, message):
    with pytest.raises(error, match=message):
        yoke.align(queries, "ACGT", **options)


def test_letters_that_also_name_a_file_are_ambiguous(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "reads").write_text(">x\nACGT\n")
    for given in "reads", ["reads"]:
        with pytest.raises(yoke.InvalidArgument, match="letters or a file"):
            yoke.align(given, "ACGT")
    assert [hit.query for hit in yoke.align([b"reads", "./reads", SeqRecord(Seq("A"))], "ACGT")] == ["1", "x", "3"]
    with pytest.raises(TypeError, match="Path"):
        yoke.align({"x": tmp_path / "reads"}, "ACGT")


def test_one_iterator_may_be_both_sides():
    sequences = iter(["AC", "ACG"])
    assert [hit.score for hit in yoke.align(sequences, sequences, match=1.0)] == [2, 2, 2, 3]


def test_tables_go_in_by_column_and_come_out_by_hit():
    table = pandas.DataFrame({"seq": ["AC", "ACG"]}, index=["x", "y"])
    assert pandas.DataFrame(yoke.align(table.seq, "ACG"))[["query", "score"]].values.tolist() == [["x", 4], ["y", 6]]
    with pytest.raises(TypeError, match="its column"):
        yoke.align(table, "ACG")


def test_a_peptide_that_passes_for_dna_is_pointed_out():
    peptide = "CASSYGTGGNTGY"
    with pytest.warns(RuntimeWarning, match="option alphabet"):
        assert yoke.align(peptide, peptide)[0].score == 2 * 12  # N earns nothing
    assert yoke.align(peptide, peptide, alphabet="protein")[0].score == 75  # the sum of BLOSUM62's diagonal


def test_a_forgotten_pairs_is_refused_before_the_work():
    with pytest.raises(yoke.InvalidArgument, match="pairs=True"):
        yoke.align(["ACGT"] * 100_000, ["ACGT"] * 100_000)
