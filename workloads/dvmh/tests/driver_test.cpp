// Tests `yoke fc` as a build uses it, and how its programs end and report.

#include "fortran_shell.hpp"

namespace yoke::testing {
namespace {

/// Returns a program that fills `a(0:21)` on line 5, and has `clauses` on line 9 and `body` on line 11.
std::string two_loops(const std::string& clauses, const std::string& body,
                      const std::string& after = "print *, sum(a), sum(b)") {
  return fmt::format(
      "program p\ninteger :: a(0:21), b(0:21), i\n!DVM$ DISTRIBUTE a(BLOCK)\n!DVM$ ALIGN b(i) WITH a(i)\n"
      "!DVM$ PARALLEL (i) ON a(i)\ndo i = 0, 21\n  a(i) = i; b(i) = 0\nend do\n"
      "!DVM$ PARALLEL (i) ON a(i){}\ndo i = 1, 20\n  {}\nend do\n{}\nend\n",
      clauses, body, after);
}

TEST(FortranDriver, CompilesFilesSeparately) {
  const FortranShell shell;
  shell.write("data.F90", R"(module data
    integer, parameter :: wp = kind(1d0)
    real(wp) :: a(SIZE)
!DVM$ DISTRIBUTE a(BLOCK)
    end module)");
  shell.write("external.f", R"(      SUBROUTINE TWICE(X, N)
      REAL*8 X(N)
CDVM$ INHERIT X
CDVM$ PARALLEL (I) ON X(I)
      DO 1 I = 1, N
    1 X(I) = 2 * X(I)
      END
      SUBROUTINE PLAIN(X)
      REAL*8 X(*)
      X(1) = X(12)
      END)");
  shell.write("main.f90", R"(use data, only: field => a
!DVM$ PARALLEL (i) ON field(i)
    do i = 1, 12
      field(i) = i
    end do
    call twice(field, 12)
    call plain(field)
    call twice(field, 12)
    print '(f0.0)', sum(field)
    end)");
  shell.output_of(
      "mkdir modules; yoke-fc -DSIZE=12 -J modules -c data.F90 external.f; ar rc libparts.a data.o external.o");
  // The elements end as 4 i, but for the first, which is 48.
  EXPECT_EQ(shell.output_of("yoke-fc -Imodules main.f90 -L. -lparts -o main; YOKE_DEVICES='cpu@1 cpu@1' ./main"),
            "356.\n");
  shell.expect_failure("rm modules/data.dvmh; yoke-fc -Imodules -c main.f90", 1, "data.dvmh is missing");
}

TEST(FortranDriver, PointsAtTheUsersOwnLines) {
  const FortranShell shell;
  shell.write("typo.f90", two_loops("", "b(i) = a(i) +"));
  shell.expect_failure("yoke fc typo.f90", 1, "typo.f90:11:");
  shell.write("beyond.f90", two_loops("", "b(i) = a(2 * i)"));
  shell.expect_failure("yoke fc -fcheck=bounds --emit made beyond.f90; ./a.out", 2, "At line 11 of file beyond.f90");
  EXPECT_THAT(shell.output_of("cat made/beyond.dvmh.f90"), ::testing::HasSubstr("    b(i) = a(2 * i)\n"));
}

TEST(FortranDriver, RefusesWrongUsage) {
  const FortranShell shell;
  shell.expect_failure("yoke fc", 2, "no files are given");
  shell.expect_failure("yoke fc x.f90 --emit", 2, "--emit needs a value");
  shell.expect_failure("yoke fc absent.f90", 1, "absent.f90");
  EXPECT_THAT(shell.output_of("yoke fc --version"), ::testing::HasSubstr("GNU Fortran"));
}

TEST(FortranChecking, NamesTheLineOfAStaleShadowOrAHiddenDependence) {
  const FortranShell shell;
  const auto checked = [&](const std::string& clauses, const std::string& body) {
    shell.write("p.f90", two_loops(clauses, body));
    return shell.run("yoke fc p.f90 && YOKE_GRID_CHECK=1 ./a.out").errors;
  };
  EXPECT_THAT(checked("", "b(i) = a(i + 1)"), ::testing::StartsWith("p.f90:9: error: a(i + 1) reads a stale shadow"));
  EXPECT_THAT(checked(", SHADOW_RENEW (a)", "if (i > 3) a(i) = a(i - 1)"),
              ::testing::StartsWith("p.f90:9: error: this loop hides a dependence: a(5)"));
}

TEST(FortranProgramOnRanks, StopsWithItsOwnStatusAndOutput) {
  if (!has_mpirun) GTEST_SKIP() << "this build has no MPI";
  const FortranShell shell;
  shell.write("p.f90", two_loops("", "b(i) = 1", "open (7, file='last.txt'); write (7, '(i0)') sum(b); stop 3"));
  shell.output_of("yoke fc p.f90");
  const ProcessResult run = shell.run(FortranShell::on_ranks(2, "./a.out"));
  EXPECT_EQ(run.status, 3);
  EXPECT_EQ(shell.output_of("cat last.txt"), "20\n");
  shell.expect_failure("YOKE_RANK_GRID=3x1 " + FortranShell::on_ranks(2, "./a.out"), 1,
                       "whose product is the number of ranks, 2");
}

TEST(FortranSums, HaveTheSameBitsOnAnySplit) {
  const FortranShell shell;
  shell.write("p.f90", R"(real(8) :: s
!DVM$ TEMPLATE t(100000)
!DVM$ DISTRIBUTE t(BLOCK)
    s = 0
!DVM$ PARALLEL (i) ON t(i), REDUCTION (SUM(s))
    do i = 1, 100000
      s = s + 1d0 / i
    end do
    print '(f18.15)', s
    end)");
  // This is the harmonic number H(100000) = 12.0901461298634279..., rounded to a double.
  EXPECT_EQ(shell.output_of("yoke fc -O2 p.f90; ./a.out; YOKE_DEVICES='cpu@1 cpu@3 cpu@2' ./a.out"),
            "12.090146129863427\n12.090146129863427\n");
}

}  // namespace
}  // namespace yoke::testing
