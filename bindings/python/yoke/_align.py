"""Sequence alignment."""

from typing import Literal, NamedTuple

from yoke import _native
from yoke._errors import InvalidArgument
from yoke._pools import Devices, pool_of
from yoke._sequences import Path, Sequences, names_and_letters


class Hit(NamedTuple):
    """The alignment of one query with one target.

    Coordinates are 0-based and half-open, and refer to the sequences as they were given. If the alignment is empty, or
    only scores were requested, they are all 0 and the CIGAR is "*".
    """

    query: str
    """The query's name, or its number counted from 1 if it has none."""
    target: str
    score: int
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


def align(
    queries: Sequences,
    targets: Sequences,
    match: int | None = None,
    mismatch: int | None = None,
    gap_open: int | None = None,
    gap_extend: int | None = None,
    *,
    matrix: Path | None = None,
    alphabet: Literal["nucleotide", "protein"] | None = None,
    mode: Literal["local", "global", "semiglobal", "infix"] = "local",
    strand: Literal["forward", "both"] = "forward",
    pairs: bool = False,
    top: int | None = None,
    score_only: bool = False,
    devices: Devices = None,
) -> list[Hit]:
    """Aligns every query with every target, exactly. Hits are ordered by query, and then by target.

    With `pairs`, query i is aligned only with target i. With `top`, each query keeps that many hits, best first.

    A gap of k letters costs `gap_open + (k - 1) * gap_extend`. The defaults are match=2, mismatch=-1, gap_open=1 and
    gap_extend=1. With a `matrix`, such as "BLOSUM62" or a file, the gap costs default to BLAST's.

    If `alphabet` is not given, it is detected from the first records. In nucleotides, U counts as T, and N matches
    nothing.
    """
    if top is not None and (pairs or top < 1):
        raise InvalidArgument("top cannot go with pairs" if pairs else f"top is {top}; it must be at least 1")
    if matrix is None:
        match = 2 if match is None else match
        mismatch = -1 if mismatch is None else mismatch
        gap_open = 1 if gap_open is None else gap_open
        gap_extend = min(1, gap_open) if gap_extend is None else gap_extend
    elif match is not None or mismatch is not None:
        raise InvalidArgument("a matrix takes the place of match and mismatch; give one or the other")
    given = names_and_letters(queries, "queries")
    return _native.align(
        pool_of(devices),
        given,
        given if targets is queries else names_and_letters(targets, "targets"),  # an iterator can be read only once
        Hit,
        match=match,
        mismatch=mismatch,
        gap_open=gap_open,
        gap_extend=gap_extend,
        matrix=matrix,
        alphabet=alphabet,
        mode=mode,
        strand=strand,
        pairs=bool(pairs),
        top=top,
        score_only=bool(score_only),
    )
