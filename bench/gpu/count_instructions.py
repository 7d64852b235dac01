"""Counts the machine instructions for a cell in the inner loops of the GPU's search and heat kernels.

Usage: count_instructions.py BUILD
It needs CUDA's cuobjdump and nvdisasm. Where the loop branches, it counts the shorter way.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# The tool, a pattern for the kernel's name, and how many cells each store instruction of its inner loop stands for.
KERNELS = {
    "search, scores": ("align", r"score_packed<16u, \S*ExactColumn, \S*QueryProfile", "STG.E.64", 32),
    "search, bounds": ("align", r"score_packed<16u, \S*BoundColumn", "STG.E.64", 32),
    "heat, float": ("heat", r"step_kernel<float, \S*StencilVariant\)0", "STG.E.128", 4),
    "heat, double": ("heat", r"step_kernel<double, \S*StencilVariant\)0", "STG.E.128", 2),
}

Code = dict[int, str]


def functions_in(path: Path) -> Iterator[tuple[str, str, Code]]:
    """Yields the architecture, the name and the instructions by address of each kernel in an object file."""
    mangled = subprocess.check_output(["cuobjdump", "--dump-sass", path], text=True)
    listing = subprocess.check_output(["c++filt"], input=mangled, text=True)
    for section in listing.split("code for ")[1:]:
        for function in section.split("Function : ")[1:]:
            lines = re.findall(r"/\*([0-9a-f]{4,})\*/\s+(.*?);", function)
            yield section.split()[0], function.split("\n")[0], {int(address, 16): text for address, text in lines}


def target_of(instruction: str) -> int | None:
    found = re.search(r"\bBRA\b.*0x([0-9a-f]+)", instruction)
    return int(found[1], 16) if found else None


def shortest_turn(code: Code, first: int, last: int, store: str) -> tuple[int, int]:
    """Returns the most stores that one turn of a loop can run, and the fewest instructions with which it does."""
    best = {last + 16: (0, 0)}
    for address in range(last, first - 1, -16):
        instruction, target = code[address], target_of(code[address])
        ways = [best[target]] if target is not None and address < target <= last else []
        if not ways or not re.match(r"BRA 0x", instruction):
            ways.append(best[address + 16])
        stores, length = max(ways, key=lambda way: (way[0], -way[1]))
        best[address] = (stores + (store in instruction), length + 1)
    return best[first]


def instructions_per_cell(code: Code, store: str, cells: int) -> float:
    """Takes the innermost loop that has the most stores, which is the unrolled one."""
    loops = [(first, last) for last in code if (first := target_of(code[last])) is not None and first < last]
    inner = [a for a in loops if not any(a != b and a[0] <= b[0] and b[1] <= a[1] for b in loops)]
    stores, length = max((shortest_turn(code, *loop, store) for loop in inner), key=lambda way: (way[0], -way[1]))
    return length / (stores * cells)


def main(build: Path) -> None:
    print("kernel\tgpu\tinstructions_per_cell")
    for label, (tool, pattern, store, cells) in KERNELS.items():
        path = build / f"workloads/{tool}/CMakeFiles/yoke_{tool}.dir/kernels/cuda/launches.cu.o"
        for gpu, name, code in functions_in(path):
            if re.search(pattern, name):
                print(f"{label}\t{gpu}\t{instructions_per_cell(code, store, cells):.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
