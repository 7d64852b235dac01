// Tests that `yoke npb` verifies every benchmark, on several devices, ranks and servers.

#include "mpirun.hpp"
#include "server_process.hpp"

namespace yoke::testing {
namespace {

class NpbCommand : public ::testing::Test, public Shell {
 protected:
  void expect_all_verify(const std::function<std::string(const std::string& command)>& launched) const {
    for (const char* name : {"ep", "mg", "bt", "sp", "lu"}) {
      EXPECT_EQ(json_of(launched(fmt::format("yoke npb {} --class S --json", name))).at("verified"), true) << name;
    }
  }
};

TEST_F(NpbCommand, PrintsTheUsualReport) {
  using ::testing::HasSubstr;
  EXPECT_THAT(output_of("yoke npb MG --class s"),
              ::testing::AllOf(HasSubstr("32 x 32 x 32"), HasSubstr("Mop/s total"), HasSubstr("5.3077070057"),
                               HasSubstr("Verification    SUCCESSFUL")));
  const nlohmann::json report = json_of("yoke npb ep --json --memory 1M --balance --device cpu --device cpu");
  EXPECT_NEAR(report.at("values").at(0).get<double>(), -3247.83465203474, 1e-6);
  EXPECT_NEAR(report.at("mops").get<double>() * report.at("seconds").get<double>(), 33.554432, 1e-6);
  EXPECT_EQ(report.at("counts").at(5), 17);
}

TEST_F(NpbCommand, VerifiesOnTwoThreeAndFourUnevenRanks) {
  if (!has_mpirun) GTEST_SKIP() << "no mpirun";
  expect_all_verify([](const std::string& command) { return mpirun(2, command + " --device cpu --device cpu@2"); });
  expect_all_verify([](const std::string& command) { return mpirun(3, command + " --rank-weights 1,7,3"); });
  expect_all_verify([](const std::string& command) { return mpirun(4, command); });
}

TEST_F(NpbCommand, GivesTheSameValuesOnAServer) {
  const ServerProcess server(*this, "a");
  for (const char* name : {"ep", "mg", "bt", "sp", "lu", "mg --class W"}) {
    const nlohmann::json here = json_of(fmt::format("yoke npb {} --json", name));
    const nlohmann::json there = json_of(fmt::format("yoke npb {} --json --device {}", name, server.unix_address));
    for (const char* key : {"verified", "names", "values"}) EXPECT_EQ(there.at(key), here.at(key)) << name;
  }
}

TEST_F(NpbCommand, VerifiesWithNarrowerVectors) {
  expect_all_verify([](const std::string& command) { return "YOKE_GRID_VECTORS=avx2 " + command; });
}

TEST_F(NpbCommand, PassesTheGridsChecks) {
  EXPECT_EQ(json_of("YOKE_GRID_CHECK=1 yoke npb bt --json --device cpu --device cpu").at("verified"), true);
}

TEST_F(NpbCommand, RefusalsNameTheCause) {
  const ServerProcess server(*this, "a");
  expect_failure("yoke npb ft", 2, "not one of ep, mg, bt, sp, lu");
  expect_failure("yoke npb ep --class D", 2, "not one of S, W, A, B, C");
  expect_failure("yoke npb mg --class C --memory 1G", 1, "cannot hold");
  expect_failure("yoke npb ep --device cpu --device " + server.unix_address, 2, "is a server's");
}

}  // namespace
}  // namespace yoke::testing
