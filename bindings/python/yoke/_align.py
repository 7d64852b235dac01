"""Sequence alignment."""

import os
from typing import Any, Literal, NamedTuple, Protocol

from yoke import _native
from yoke._errors import InvalidArgument
from yoke._pools import Devices, pool_of
from yoke._sequences import Path, Sequences, names_and_letters


class Matrix(Protocol):
    """An object like those that `Bio.Align.substitution_matrices.load` returns."""

    @property
    def alphabet(self) -> Any: ...
    def __getitem__(self, letters: tuple[str, str], /) -> float: ...


class Hit(NamedTuple):
    """The alignment of one query with one target.

    Coordinates are 0-based and half-open, and refer to the sequences as they were given. If the alignment is empty, or
    only scores were requested, they are all 0 and the CIGAR is "*". With only scores, the fields that need the
    alignment are None.
    """

    query: str
    """The query's name, or its number counted from 1 if it has none."""
    target: str
    score: float
    """An int, unless the scoring has decimals."""
    strand: Literal["+", "-"]
    query_begin: int
    query_end: int
    target_begin: int
    target_end: int
    cigar: str
    """Uses the operations =, X, I and D, where I consumes the query."""
    query_index: int
    target_index: int
    bit_score: float | None
    """Set only for local alignments, under a scoring for which BLAST publishes statistics."""
    e_value: float | None
    identity: float | None
    """In percent of the columns. Those with an unknown base, such as N, count neither for nor against it."""
    query_coverage: float | None
    target_coverage: float | None
    query_length: int
    target_length: int
    length: int | None
    """The number of columns."""
    matches: int | None
    mismatches: int | None
    gaps: int | None
    """The number of columns with a gap."""
    query_row: str | None
    """The aligned letters, with "-" for a gap."""
    target_row: str | None
    query_header: str
    target_header: str
    frame: str
    """The reading frame of a translated sequence, such as "+1" or "-3", or "+1/-3" for both. Otherwise it is "0"."""


def align(
    queries: Sequences,
    targets: Sequences | None = None,
    match: float | None = None,
    mismatch: float | None = None,
    gap_open: float | None = None,
    gap_extend: float | None = None,
    *,
    matrix: Path | Matrix | None = None,
    preset: Literal["blastn", "blastp", "needle", "water", "edit"] | None = None,
    alphabet: Literal["nucleotide", "protein"] | None = None,
    mode: Literal["local", "global", "semiglobal", "infix"] | None = None,
    strand: Literal["forward", "both"] | None = None,
    pairs: bool = False,
    top: int | None = None,
    ties: bool = False,
    hits: int | Literal["all"] = 1,
    circular: bool = False,
    translate: Literal["query", "target", "both"] | None = None,
    genetic_code: int = 1,
    evalue: float | None = None,
    min_score: float | None = None,
    min_identity: float | None = None,
    min_coverage: float | None = None,
    score_only: bool = False,
    devices: Devices = None,
) -> list[Hit]:
    """Aligns every query with every target, exactly. Hits are ordered by query, and then by target.

    The options and their defaults are those of the command `yoke align`. Without `targets`, each pair of queries is
    aligned once. With `pairs`, query i is aligned only with target i. With `top`, each query keeps that many targets,
    best first, and with `ties` also those that tie with the last. `hits` is the number of alignments for each pair.

    The alphabet is detected from the first records. Nucleotides get blastn's scores, +2/-3 with gaps 7/2, and both
    strands unless they are in `pairs`. Proteins get blastp's, BLOSUM62 with 12/1. A gap of k letters costs
    `gap_open + (k - 1) * gap_extend`. The mode is local, unless a `preset` has another.

    `evalue`, `min_score`, `min_identity` and `min_coverage` drop the hits that miss them. The last two are in percent,
    and coverage is of the query.
    """
    _check_options(pairs, top, ties, hits, targets is not None)
    if matrix is not None and (match is not None or mismatch is not None):
        raise InvalidArgument("a matrix takes the place of match and mismatch; give one or the other")
    is_table = hasattr(matrix, "alphabet") and not isinstance(matrix, str | os.PathLike)
    given = names_and_letters(queries, "queries")
    given_targets = given if targets is queries else None  # an iterator can be read only once
    if targets is not None and targets is not queries:
        given_targets = names_and_letters(targets, "targets")
    return _native.align(
        pool_of(devices),
        given,
        given_targets,
        Hit,
        match=match,
        mismatch=mismatch,
        gap_open=gap_open,
        gap_extend=gap_extend,
        matrix=None if is_table else matrix,
        matrix_text=_matrix_text(matrix) if is_table else None,
        preset=preset,
        alphabet=alphabet,
        mode=mode,
        strand=strand,
        pairs=bool(pairs),
        top=top,
        ties=bool(ties),
        hits=None if hits == "all" else hits,
        circular=bool(circular),
        translate=translate,
        genetic_code=genetic_code,
        evalue=evalue,
        min_score=min_score,
        min_identity=min_identity,
        min_coverage=min_coverage,
        score_only=bool(score_only),
    )


def _check_options(pairs: bool, top: int | None, ties: bool, hits: object, has_targets: bool) -> None:
    if top is not None and (pairs or top < 1):
        raise InvalidArgument("top cannot go with pairs" if pairs else f"top is {top}; it must be at least 1")
    if ties and top is None:
        raise InvalidArgument("ties needs top")
    if pairs and not has_targets:
        raise InvalidArgument("pairs needs targets")
    if hits is None or (isinstance(hits, str) and hits != "all"):
        raise InvalidArgument(f"hits is {hits!r}; it must be a number or 'all'")


def _matrix_text(matrix: Any) -> str:
    """Returns the matrix in NCBI's format."""
    letters = list(matrix.alphabet)
    rows = [" ".join([row, *(f"{matrix[row, column]:.10g}" for column in letters)]) for row in letters]
    return "\n".join([" ".join(letters), *rows])
