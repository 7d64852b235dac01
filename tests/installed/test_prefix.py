"""The installed tree, after a move."""

import re

import pytest


def test_the_command_uses_only_its_own_libraries(bash, scratch, package):
    for home in scratch / "prefix", package:
        found = re.findall(r"libyoke\S* => (\S+)", bash(f"ldd {home}/bin/yoke"))
        assert len(found) == 6
        assert all(path.startswith(str(home)) for path in found)


def test_the_wheel_needs_only_the_c_and_cpp_runtimes_of_the_system(bash, scratch, package):
    binaries = [package / "bin/yoke", *package.glob("_native*.so"), *package.rglob("libhmsbeagle.so.1")]
    assert len(binaries) == 3
    for binary in [scratch / "venv/bin/yoke", *binaries]:
        found = re.findall(r"(lib[a-z+_]+)\S* => (\S+)", bash(f"ldd {binary}"))
        from_system = {name for name, path in found if not path.startswith(str(scratch))}
        assert from_system <= {"libc", "libm", "libgcc_s", "libstdc++", "libz", "libdl", "libpthread", "librt"}


def test_libraries_have_a_versioned_soname_and_export_only_what_the_headers_name(bash, prefix):
    headers = [path.read_text() for path in (prefix / "include").rglob("*.h*")]
    words = set(re.findall(r"\w+", "".join(headers)))
    libraries = [path for path in prefix.glob("lib*/**/libyoke*.so.1") if "dvmh" not in path.name]  # it serves Fortran
    assert len(libraries) == 6
    for library in libraries:
        assert f"soname: [{library.name}]" in bash(f"readelf --dynamic {library}")
        symbols = bash(f"nm --dynamic --defined-only --just-symbols {library} | c++filt --no-params").splitlines()
        names = [re.sub(r"^[\w ]+ for |\[abi:\w+\]|<.*", "", symbol) for symbol in symbols]
        assert names
        assert [name for name in names if not name.startswith("yoke") or set(re.findall(r"\w+", name)) - words] == []


def test_every_function_of_the_c_header_is_exported(bash, prefix):
    declared = set(re.findall(r" (yoke_\w+)\(", (prefix / "include/yoke/yoke.h").read_text())) - {"yoke_plugin_v1"}
    exported = bash(
        "nm --dynamic --defined-only --just-symbols $(pkg-config --variable=libdir yoke)/libyoke.so"
    ).split()
    assert declared == {name for name in exported if name.startswith("yoke_")}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("2.0, ints", "argument 2 does not suit"),
        ('"two", doubles', "argument 1 does not suit"),
        ("2.0, vector", "std::move(vector)"),
    ],
)
def test_a_compile_error_names_the_wrong_argument(bash, tmp_path, arguments, message):
    (tmp_path / "wrong.cpp").write_text(f"""#include <yoke/kernel.hpp>
        constexpr yoke::Kernel<double, yoke::In<double>> scale{{"scale"}};
        void f(yoke::Buffer<int> ints, yoke::Buffer<double> doubles, std::vector<double> vector)
        {{ scale({arguments}); }}
    """)
    errors = bash("! c++ -std=c++20 -fsyntax-only -I$PREFIX/include wrong.cpp 2>&1")
    assert message in next(line for line in errors.splitlines() if "error" in line)


def test_a_wrong_closure_gives_one_compile_error_that_names_the_cause(bash, tmp_path):
    cases = {
        "[](yoke::Team&, std::span<const float> x) { return x[0]; }, read(ints)": "argument 1 does not suit",
        "[](yoke::Team&, std::span<const int> x) { return x[0]; }, ints": "read(buffer) or write(buffer)",
        "[] { return 1; }": "first parameter must be a yoke::Team&",
        "[](yoke::Team&) { return 1; }, read(ints)": "one span for each buffer",
        "[](yoke::Team&, auto) { return 1; }": "must be callable with a yoke::Team&",
    }
    calls = "".join(f"sum += int(queue.submit({arguments}).get());\n" for arguments in cases)
    (tmp_path / "wrong.cpp").write_text(f"""#include <yoke/queue.hpp>
        void f(const yoke::Queue& queue, yoke::Buffer<int> ints, int& sum) {{ {calls} }}
    """)
    output = bash("! c++ -std=c++20 -fsyntax-only -I$PREFIX/include wrong.cpp 2>&1")
    errors = [line for line in output.splitlines() if "error:" in line]
    assert len(errors) == len(cases)
    assert all(any(message in error for error in errors) for message in cases.values())


def test_the_drop_in_is_off_the_library_path(bash, prefix):
    [drop_in] = prefix.rglob("libhmsbeagle.so.1")
    assert drop_in.parent.match("lib*/yoke/beagle")
    assert f"libyoke.so.1 => {prefix}/" in bash(f"ldd {drop_in}")


def test_ranks_find_the_mpi_module_beside_the_library(bash, has_mpi):
    if not has_mpi:
        pytest.skip("this build has no MPI")
    assert "rank 1" in bash("mpirun -n 2 --bind-to none yoke devices")
    without = "cp -a $PREFIX copy; find copy -name 'libyoke-mpi-*' -delete; ! mpirun -n 2 copy/bin/yoke devices 2>&1"
    assert "MPI cannot be loaded" in bash(without)


def test_the_manual_page_has_every_option_of_the_help(bash):
    page = bash("groff -man -Tascii -ww -P-cbou $PREFIX/share/man/man1/yoke.1 2> warnings; test ! -s warnings")
    for command in "align", "phylo score", "heat", "solvate run", "npb", "serve", "bench latency":
        section = page.split(f"\n   yoke {command}")[1].split("\n   yoke ")[0]
        options = set(re.findall(r"--[a-z-]+", bash(f"yoke {command} --help"))) - {"--help"}
        assert options - set(re.findall(r"--[a-z-]+", section)) == set()


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("s", ["solvate", "serve", "status"]),
        ("solvate ''", ["hydration", "run", "energy"]),
        ("align a.fa --gap", ["--gap-open", "--gap-extend"]),
        ("align --mode ''", ["local", "global", "semiglobal", "infix"]),
        ("align --mode = g", ["global"]),
        ("align --pairs ''", []),
        ("align -o ''", []),
    ],
)
def test_bash_completes(bash, words, offered):
    script = f"""
        source $PREFIX/share/bash-completion/completions/yoke
        COMP_WORDS=(yoke {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _yoke yoke; echo "${{COMPREPLY[@]}}"
    """
    assert bash(script).split() == offered
