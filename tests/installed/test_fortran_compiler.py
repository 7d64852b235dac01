"""The Fortran-DVMH compiler of an installation, as the build tools use it."""

import pytest

MODULE = """module field
  integer :: a(10)
!DVM$ DISTRIBUTE a(BLOCK)
end module
"""
PROGRAM = """use field
!DVM$ PARALLEL (i) ON a(i)
do i = 1, 10
  a(i) = i
end do
print '(i0)', sum(a)
end
"""
MAKEFILE = """main: field.o main.o
\t$(FC) $^ -o $@
main.o: field.o
%.o: %.f90
\t$(FC) -c $<
"""
PROJECT = """cmake_minimum_required(VERSION 3.25)
project(sum Fortran)
add_library(field field.f90)
add_executable(main main.f90)
target_link_libraries(main field)
"""


@pytest.mark.parametrize(
    "script",
    ["make FC=$YOKE_SCRATCH/venv/bin/yoke-fc", "FC=yoke-fc cmake -B made -G Ninja; cmake --build made; cp made/main ."],
    ids=["make_with_the_wheel", "cmake_with_the_prefix"],
)
def test_it_builds_a_project(bash, tmp_path, script):
    for name, text in {
        "field.f90": MODULE,
        "main.f90": PROGRAM,
        "Makefile": MAKEFILE,
        "CMakeLists.txt": PROJECT,
    }.items():
        (tmp_path / name).write_text(text)
    assert bash(f"({script}) >&2; YOKE_DEVICES='cpu@1 cpu@2' ./main") == "55\n"
    assert "dvmh_run_" in bash("nm main")
