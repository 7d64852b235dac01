"""Joins the sources of a build into a few large units for clang-tidy, and prints their paths, the largest first.

clang-tidy spends about three seconds on the system headers of each unit, which is more than a typical file takes.
This script also fails if the build has no compile command for one of the project's sources.

Usage: lint_units.py BUILD OUTPUT_FOLDER
"""

import json
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

NOT_IN_ANY_TARGET = {ROOT / "cmake/cuda_probe.cu", ROOT / "workloads/npb/kernels/all.cu"}
# These sources are in C, or define a name that a neighbour defines too.
STANDS_ALONE = re.compile(
    r"\.c$|^(examples|fuzz|demo)/|/programs/|program\.cpp$|cli/.*without_|adopting|gpu_machines|heat/with_openmp"
)
# The sources below each of these folders form one unit.
UNIT_FOLDER = re.compile(r"(.*/)?tests(/emulation|/grid|/cuda)?|(workloads|bindings)/\w+|bench/(gpu|solvate)|\w+")


def read_commands(build: Path) -> dict[Path, list[str]]:
    """Returns the compile commands by source. For device code, it takes the command of the emulated variant."""
    commands: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        if source.name.endswith(".cu.cpp"):
            source = Path(source.read_text().split('"')[1])
        elif source.suffix == ".cu" or source.is_relative_to(build):
            continue
        commands.setdefault(source, shlex.split(entry["command"].replace("-isystem ", "-isystem")))
    return commands


def check_complete(commands: dict[Path, list[str]]) -> None:
    if not any(source.name == "launches.cu" for source in commands):
        print("SKIPPED: without CUDA, clang-tidy does not see the GPU code", file=sys.stderr)
        return
    tracked = subprocess.check_output(["git", "ls-files", "*.c", "*.cpp", "*.cu"], cwd=ROOT, text=True).split()
    missing = {ROOT / name for name in tracked} - set(commands) - NOT_IN_ANY_TARGET
    if missing:
        sys.exit("No target of the dev preset compiles " + ", ".join(map(str, sorted(missing))))


def unit_name(source: Path) -> str:
    name = source.relative_to(ROOT).as_posix()
    # A stand-in for an optional feature must not meet the real thing, so it goes with the tests.
    folder = UNIT_FOLDER.match(re.sub(r"^src/.*/(without_)|kernels/cuda/(without_)", "tests/", name))
    if STANDS_ALONE.search(name) or not folder:
        return name
    return folder[0]


def joint_options(commands: list[list[str]]) -> list[str]:
    """Returns each option that any of the commands has for the parser. Of a macro's definitions, the first is kept."""
    options: dict[str, str] = {}
    for word in (word for command in commands for word in command):
        if re.match(r"-(I|isystem|D|W(?!invalid-pch)|std=|m|fopenmp)", word):
            options.setdefault(word.split("=")[0] if word.startswith("-D") else word, word)
    return [*options.values(), "-DHWY_COMPILE_ONLY_STATIC"]


def main(build: Path, output: Path) -> None:
    commands = read_commands(build)
    check_complete(commands)
    units: dict[str, list[Path]] = defaultdict(list)
    for source in commands:
        units[unit_name(source)].append(source)

    output.mkdir(exist_ok=True)
    database = []
    for name, sources in sorted(units.items(), key=lambda unit: -sum(source.stat().st_size for source in unit[1])):
        path = sources[0]
        if len(sources) > 1 or path.suffix == ".cu":
            path = output / (name.replace("/", "_") + ".cpp")
            path.write_text("".join(f'#include "{source}"\n' for source in sources))
        compiler = "clang" if path.suffix == ".c" else "clang++"
        arguments = [compiler, *joint_options([commands[source] for source in sources]), "-c", str(path)]
        database.append({"directory": str(build), "file": str(path), "arguments": arguments})
        print(path)
    (output / "compile_commands.json").write_text(json.dumps(database, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
