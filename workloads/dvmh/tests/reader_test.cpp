// Tests how source is read into statements, and how expressions are parsed.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "frontend/source.hpp"
#include "syntax/parser.hpp"

namespace yoke::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// Returns each statement as `file:line label text`, with `$` before a directive.
std::vector<std::string> statements_of(const std::string& text, bool is_fixed,
                                       const std::map<std::string, std::string>& files = {}) {
  const auto find = [&](const std::string& name) {
    return files.contains(name) ? std::optional(dvmh::FileContents{name, files.at(name)}) : std::nullopt;
  };
  std::vector<std::string> all;
  for (const dvmh::SourceText& each : dvmh::read_source({"f", text}, {is_fixed}, find)) {
    all.push_back(fmt::format("{} {} {}{}", each.where.text(), each.label,
                              each.kind == dvmh::SourceText::Kind::directive ? "$" : "", each.squeezed));
  }
  return all;
}

TEST(FortranReader, JoinsFreeFormLines) {
  EXPECT_THAT(
      statements_of(
          "A = 1 + & ! no end\n\n  & 2; 10 b = 'x! &\n&y'\n  !dvm$ PARALLEL (i), &\n!DVM$& NEW (t)\n!!DVM$ no\n",
          false),
      ElementsAre("f:1 0 a=1+2", "f:3 10 b='x! y'", "f:5 0 $parallel(i),new(t)"));
}

TEST(FortranReader, ADirectiveLosesItsSequenceNumberButNoClause) {
  EXPECT_THAT(statements_of(fmt::format("{:72}GS000050\n", "CDVM$ SHADOW a(1)"), true),
              ElementsAre("f:1 0 $shadowa(1)"));
  EXPECT_THAT(statements_of(fmt::format("{:72},NEW(t)\n", "CDVM$ PARALLEL (i)"), true),
              ElementsAre("f:1 0 $parallel(i),new(t)"));
}

TEST(FortranReader, NamesUtf16) {
  EXPECT_THAT([] { statements_of("\xFF\xFE", false); }, ThrowsMessage<std::exception>(HasSubstr("UTF-16")));
}

TEST(FortranReader, JoinsFixedFormLines) {
  const std::string text = fmt::format(
      "C comment\n   10 X = 2.5D - 3{:55}00010\n*\n     & + 1\n\tY = 1\n\t1+ 2\ncdvm$ shadow a(1,\n*DVM$>2)\n", "");
  EXPECT_THAT(statements_of(text, true), ElementsAre("f:2 10 x=2.5d-3+1", "f:5 0 y=1+2", "f:7 0 $shadowa(1,2)"));
}

TEST(FortranReader, TakesFilesAsEditorsSaveThem) {
  const std::vector<std::string> clean = statements_of("      X = 1\nCDVM$ BARRIER\n      END\n", true);
  EXPECT_EQ(statements_of("\xEF\xBB\xBF      X = 1\r\nCDVM$ BARRIER\r\n      END", true), clean);
  EXPECT_EQ(statements_of("\tX = 1 ! caf\xE9 \n  !DVM$\tBARRIER  \n      END\n\n\f\n", true), clean);
}

TEST(FortranReader, KeepsHollerithTextOutOfTheStatement) {
  EXPECT_THAT(statements_of("    1 FORMAT (4H'!;), I2)\n", true), ElementsAre("f:1 1 format('',i2)"));
}

TEST(FortranReader, FollowsIncludesAndLineMarkers) {
  EXPECT_THAT(
      statements_of("include 'a.inc'\n# 40 \"other.F90\"\ninclude 'absent.h'\n", false, {{"a.inc", "\nreal x\n"}}),
      ElementsAre("a.inc:2 0 realx", "other.F90:40 0 include'absent.h'"));
}

TEST(FortranReader, RefusesEndlessIncludes) {
  EXPECT_THAT(
      [] {
        statements_of("include 'a'", false, {{"a", "include 'a'"}});
      },
      ThrowsMessage<dvmh::CompileError>(HasSubstr("nested over 32")));
  std::map<std::string, std::string> doubling;
  for (int depth = 0; depth < 30; ++depth)
    doubling[std::to_string(depth)] = fmt::format("include '{0}'\ninclude '{0}'\n", depth + 1);
  doubling["30"] = "";
  EXPECT_THAT([&] { statements_of("include '0'", false, doubling); },
              ThrowsMessage<dvmh::CompileError>(HasSubstr("over 32 MiB")));
}

/// Spells an expression with each operation in brackets.
std::string grouping_of(const dvmh::Expr& expr) {
  if (expr.is(dvmh::Expr::Kind::unary)) return fmt::format("[{}{}]", expr.text, grouping_of(expr.operands[0]));
  if (!expr.is(dvmh::Expr::Kind::binary)) return to_text(expr);
  return fmt::format("[{}{}{}]", grouping_of(expr.operands[0]), expr.text, grouping_of(expr.operands[1]));
}

TEST(FortranParser, FollowsFortransPrecedence) {
  for (const auto& [text, grouped] : std::map<std::string, std::string>{
           {"-a**2**b*c-d", "[[-[[a**[2**b]]*c]]-d]"},
           {"a-b-c/d/e", "[[a-b]-[[c/d]/e]]"},
           {"1.eq.i.or..not.1.e5.lt.2._dp.and.p", "[[1==i].or.[[.not.[1.e5<2._dp]].and.p]]"},
           {"(/a/2,(i,i=1,3)/)", "[a / 2, (i, i = 1, 3)]"},
           {"p(::2,k=1)%q(:n)//'it''s'", "[p(::2, k=1)%q(:n)//'it''s']"}}) {
    EXPECT_EQ(grouping_of(dvmh::Parser(text).expression()), grouped);
  }
}

TEST(FortranParser, RefusesWhatWouldOverflowTheStack) {
  EXPECT_THAT([] { dvmh::Parser(std::string(100'000, '(')).expression(); },
              ThrowsMessage<dvmh::SyntaxError>(HasSubstr("nested over 200")));
  std::string sum = "1";
  while (sum.size() < 100'000) sum += "+1";
  EXPECT_THAT([&] { dvmh::Parser(sum).expression(); },
              ThrowsMessage<dvmh::SyntaxError>(HasSubstr("over 1000 operations")));
}

}  // namespace
}  // namespace yoke::testing
