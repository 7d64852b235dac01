"""Phylogenetic likelihood."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from yoke import _native
from yoke._errors import InvalidArgument
from yoke._pools import Devices, pool_of
from yoke._sequences import Letters, Path, Record, names_and_letters


@dataclass(frozen=True)
class TreeScore:
    """The result of `score_trees` for one tree."""

    name: str
    """The tree's name in a NEXUS file, or else its number counted from 1."""
    log_likelihood: float
    model: str
    """The model, with the value of every parameter written out. With partitions, it is the text of a partition file."""
    newick: str = field(repr=False)
    """The tree, with the fitted branch lengths if they were optimised."""
    site_log_likelihoods: NDArray[np.float64] | None = field(repr=False, compare=False)
    delta_lnl: float | None = None
    """The best tree's log-likelihood, less this one's. This and the following need test=True."""
    bp_rell: float | None = None
    """The share of the RELL bootstrap's replicates in which this tree is the best."""
    p_kh: float | None = None
    """The p-value of the one-sided Kishino-Hasegawa test."""
    p_sh: float | None = None
    """The p-value of the Shimodaira-Hasegawa test."""
    p_au: float | None = None
    """The p-value of the approximately unbiased test."""


def score_trees(
    alignment: Path | Mapping[str, Letters] | Iterable[Record],
    trees: Path | Iterable[Path],
    model: str | None = None,
    *,
    partitions: Path | None = None,
    optimize: Literal["branches", "all"] | None = None,
    precision: Literal["double", "single"] = "double",
    site_likelihoods: bool = False,
    test: bool = False,
    replicates: int = 10_000,
    seed: int = 1,
    devices: Devices = None,
) -> list[TreeScore]:
    """Computes the log-likelihood of each tree, under a model as IQ-TREE or RAxML-NG spells it: "HKY{4}+F+G4{0.5}".

    `trees` are files, or strings of one Newick tree each. `partitions` is a file in NEXUS or RAxML form, and `model` is
    then for the partitions to which it gives none. optimize="branches" fits the branch lengths, and "all" also fits the
    partitions' rates and the parameters that the models leave unspecified. `test` compares the trees by a bootstrap
    with `replicates` and `seed`.
    """
    given = alignment if isinstance(alignment, str) else names_and_letters(alignment, "the alignment")
    sequences: Path | tuple[list[str], list[str]]
    if not isinstance(given, tuple):
        sequences = given
    else:
        names, rows, _ = given
        if len(names) < len(rows):
            raise InvalidArgument("the alignment's sequences need names; give a dict, Biopython's records or a path")
        sequences = names, [row.upper() for row in rows]
    items = [trees] if isinstance(trees, str | os.PathLike) or not isinstance(trees, Iterable) else trees
    scores = _native.score_trees(
        pool_of(devices),
        sequences,
        [(not _is_newick(item), item) for item in items],
        model=model,
        partitions=partitions,
        optimize=optimize,
        precision=precision,
        site_likelihoods=bool(site_likelihoods),
        test=bool(test),
        replicates=replicates,
        seed=seed,
    )
    return [TreeScore(*fields, *tests) for fields, tests in scores]


def _is_newick(item: object) -> bool:
    if not isinstance(item, str | os.PathLike):
        raise TypeError(f"trees must be Newick strings or paths, not {type(item).__name__}")
    return isinstance(item, str) and item.lstrip("\ufeff \t\r\n").startswith(("(", "[")) and not os.path.isfile(item)
