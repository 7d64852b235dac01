"""Draws bar charts of yoke's speed against its peers, from the figures of `make bench`."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.ticker import NullLocator

RATE_UNITS = {"ns/day", "M/s"}


@dataclass
class Bar:
    """One comparison. The patterns are searched for in a figure's heading and in its name."""

    label: str
    benchmark: str
    heading: str
    peer: str
    own: str = "^yoke"


def similar(label: str, heading: str) -> Bar:
    return Bar(f"{label} (WFA2)", "similar", heading, "WFA2")


def fits(label: str, file: str) -> list[Bar]:
    return [
        Bar(f"{label}: the branches of several trees", "fitting", f"the branches of.*{file}", "IQ-TREE"),
        Bar(f"{label}: one tree's branches and model", "fitting", f"and the branches to {file}", "IQ-TREE"),
    ]


def nas(name: str) -> Bar:
    return Bar(name.upper(), "npb", "", f"{name}, NASA", f"{name}, yoke")


ONE_PERCENT = similar("DNA, 20 pairs of 100 kb, 1% apart", "^20 pairs")
NEARLY_IDENTICAL = similar("DNA, 2,000 pairs of 10 kb, 0.1% apart", "^2000 pairs")
READS = Bar("20,000 reads in E. coli (minimap2)", "reads", "", "minimap2")
EDIT_DISTANCE = Bar("Edit distance of 100 kb, 1% apart (edlib)", "edit", "^One pair.* 1% apart", "edlib")
SEARCH = Bar("Best 10 of 20,000 proteins (blastp)", "top", "against 20000", "blastp")

BAR_CHARTS = {
    "peers": [
        ONE_PERCENT,
        NEARLY_IDENTICAL,
        EDIT_DISTANCE,
        READS,
        SEARCH,
        Bar("MrBayes on DNA, 8 chains (BEAGLE)", "mrbayes", "sim20, 8 chains", "BEAGLE"),
        Bar("Fitting a tree and its model (IQ-TREE)", "fitting", "and the branches to plants", "IQ-TREE"),
        Bar("Dynamics for a hydration free energy (GROMACS)", "hydration", "charges at 0.58", "GROMACS"),
        Bar("Heat, in double (a tuned OpenMP loop)", "heat", "double", "OpenMP"),
        Bar("NAS benchmark LU (NASA's OpenMP program)", "npb", "", "lu, NASA", "lu, yoke"),
        Bar("Empty tasks in batches (OpenMP)", "tasks", "Independent", "OpenMP"),
        Bar("Empty tasks one by one (OpenMP)", "tasks", "Independent", "OpenMP", "without batches"),
    ],
    "alignment": [
        similar("DNA, one pair of 100 kb, 1% apart", "^One pair.* 1% apart"),
        similar("DNA, one pair of 100 kb, 5% apart", "^One pair.* 5% apart"),
        ONE_PERCENT,
        NEARLY_IDENTICAL,
        similar("DNA, 200,000 pairs of 150 bases, 2% apart", "^200000 pairs"),
        EDIT_DISTANCE,
        Bar("Edit distance of 100 kb, 15% apart (edlib)", "edit", "^One pair.* 15% apart", "edlib"),
        READS,
        Bar("Best 10 of 20,000 proteins (parasail)", "top", "against 20000", "parasail"),
        Bar("Best 10 of 20,000 proteins (ssearch36)", "top", "against 20000", "ssearch36"),
        SEARCH,
    ],
    "fitting": [
        *fits("12 primates", "primates"),
        *fits("22 plants", "plants"),
        *fits("372 rabies viruses", "rabies"),
        *fits("20 simulated taxa", "sim20"),
        *fits("37 proteins", "protein37"),
    ],
    "npb": [nas(name) for name in ("ep", "mg", "bt", "sp", "lu")],
}


def compare(bar: Bar, figures: list[dict[str, Any]]) -> tuple[float, str] | None:
    """Returns how many times as fast yoke is, and both figures as text. Returns None if they were not measured."""
    group = [each for each in figures if each["benchmark"] == bar.benchmark and re.search(bar.heading, each["heading"])]
    own, peer = (next((each for each in group if re.search(name, each["name"])), None) for name in (bar.own, bar.peer))
    if own is None or peer is None:
        return None
    ratio = own["value"] / peer["value"] if own["unit"] in RATE_UNITS else peer["value"] / own["value"]
    own_text, peer_text = (f"{float(format(each['value'], '.3g')):,g}" for each in (own, peer))
    return ratio, f"{own_text} against {peer_text} {own['unit']}"


def draw_bars(bars: list[Bar], figures: list[dict[str, Any]], path: Path) -> None:
    results = [result for bar in bars if (result := compare(bar, figures))]
    if len(results) < len(bars):
        print(f"{path} stays as it is: some of its benchmarks were not run", file=sys.stderr)
        return
    ratios = [ratio for ratio, _ in results]
    canvas, axes = plt.subplots(figsize=(10, 0.8 + 0.28 * len(bars)), layout="constrained")
    colors = ["C0" if ratio >= 1 else "C1" for ratio in ratios]
    axes.barh([bar.label for bar in bars], [ratio - 1 for ratio in ratios], left=1, color=colors, height=0.65)
    for row, (ratio, text) in enumerate(results):
        digits = 0 if ratio >= 10 else 1 if ratio >= 1.5 else 2
        axes.text(max(ratio, 1) * 1.04, row, f"{ratio:.{digits}f}x  ({text})", va="center", fontsize=9)
    axes.axvline(1, color="black", linewidth=0.8)
    low, high = min(0.9 * min(ratios), 0.9), max(ratios)
    axes.set(xscale="log", xlim=(low, high * (high / low) ** 0.6), xlabel="yoke's speed over the peer's")
    ticks = [tick for tick in (0.5, 1, 2, 3, 5, 10, 20) if low <= tick <= 1.2 * high]
    axes.set_xticks(ticks, [f"{tick:g}x" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.invert_yaxis()
    axes.spines[["top", "right"]].set_visible(False)
    canvas.savefig(path, metadata={"Date": None, "Creator": None})
