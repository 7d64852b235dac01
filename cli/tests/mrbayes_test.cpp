// Runs Debian's unmodified MrBayes on yoke's drop-in library and on BEAGLE, and compares the sampled likelihoods.

#include "mrbayes_files.hpp"
#include "server_process.hpp"

namespace yoke::testing {
namespace {

constexpr const char* simulated = "simulated_alignment.nex";

struct MrBayesModel {
  const char* name;
  const char* alignment;
  const char* type;
  const char* commands;
  int generations;
  std::size_t sites = 600;

  bool needs_test_data() const { return std::string_view(alignment) != simulated; }
  std::filesystem::path path() const {
    return (needs_test_data() ? test_data() / "phylo" : YOKE_SOURCE_DIR "/demo") / alignment;
  }
};

class MrBayes : public ::testing::Test, public Shell {
 protected:
  void SetUp() override {
    if (!std::string_view(YOKE_SANITIZE).empty()) GTEST_SKIP() << "MrBayes is built without sanitizers";
    YOKE_NEED_PROGRAM("mb");
  }

  /// Writes a run's input into the folder `name`, and returns the command that runs it. The run named "beagle" uses
  /// BEAGLE, the one named "emulated" uses yoke on the CUDA emulation, and all others use yoke.
  std::string prepare(const std::string& name, const MrBayesModel& model, std::string_view settings) const {
    phylo::Alignment alignment = phylo::read_alignment(model.path());
    for (std::string& row : alignment.rows) {
      row.resize(std::min<std::size_t>(row.size(), model.sites) / 3 * 3);
      for (std::size_t site = 0;
           std::string_view(model.commands).find("codon") != std::string::npos && site < row.size(); site += 3) {
        // Stop codons are not allowed.
        if (row[site] == 'T' && row.substr(site + 1, 2).find('A') != std::string::npos) row[site] = 'C';
      }
    }
    std::filesystem::create_directory(folder / name);
    folder.write(name + "/run.nex",
                 beagle::mrbayes_input(alignment, model.type, settings, model.commands, model.generations));
    if (name == "beagle") return "cd beagle; mb run.nex";
    return fmt::format("cd {}; LD_LIBRARY_PATH='{}/{}' mb run.nex", name, YOKE_LIBRARIES,
                       name == "emulated" ? "beagle_emulated" : "beagle");
  }

  /// Returns a run's sampled likelihoods. MrBayes silently falls back to its own kernels, so this also checks which
  /// library it used.
  std::vector<double> samples_of(const std::string& name, const ProcessResult& run) const {
    EXPECT_EQ(run.status, 0) << name;
    EXPECT_NE(run.output.find(name == "beagle" ? "Impl Name : CPU-" : "Impl Name : yoke"), std::string::npos) << name;
    EXPECT_EQ(run.errors, "");
    std::vector<double> samples = beagle::sampled_likelihoods(read_file(folder / name + "/out.p"));
    EXPECT_EQ(samples.size(), 21);
    return samples;
  }

  std::vector<double> samples_on(const std::string& name, const MrBayesModel& model, std::string_view settings) const {
    return samples_of(name, run(prepare(name, model, settings)));
  }

  /// Matches likelihoods to the seven digits that MrBayes prints.
  static auto agree_with(const std::vector<double>& expected) {
    return ::testing::Pointwise(::testing::DoubleNear(1.1e-6 * std::abs(expected.at(0))), expected);
  }
};

constexpr std::array<MrBayesModel, 9> mrbayes_models{{
    {"dna", "primates.nex", "dna", "lset nst=6 rates=gamma", 1000},
    {"ambiguous_invariable", "plants22.phy", "dna", "lset nst=6 rates=invgamma", 600},
    {"underflowing", "rabies372.fasta", "dna", "lset nst=2 rates=gamma", 100},
    {"clock", "primates.nex", "dna", "lset nst=2 rates=gamma; prset brlenspr=clock:uniform clockvarpr=igr", 1000},
    {"partitioned", "primates.nex", "dna",
     "charset a=1-.\\3; charset b=2-.\\3; charset c=3-.\\3; partition p=3:a,b,c; set partition=p;"
     "lset applyto=(1,2) nst=6 rates=gamma; lset applyto=(3) rates=propinv; unlink shape=(all); prset ratepr=variable",
     600},
    {"many_patterns", "sim20.nex", "dna", "lset nst=6 rates=gamma", 200, 9000},
    {"protein", "protein37.phy", "protein", "prset aamodelpr=fixed(wag); lset rates=gamma", 60},
    {"codon", "sim20.nex", "dna", "lset nucmodel=codon omegavar=ny98", 40},
    {"simulated", simulated, "dna", "lset nst=6 rates=invgamma", 600},
}};

class MrBayesModels : public MrBayes, public ::testing::WithParamInterface<std::tuple<MrBayesModel, const char*>> {};

TEST_P(MrBayesModels, SampleTheSameLikelihoods) {
  const auto& [model, scaling] = GetParam();
  if (model.needs_test_data()) {
    YOKE_NEED_TEST_DATA();
  }
  const std::string settings = fmt::format("beagleresource=0 beagleprecision=double beaglescaling={}", scaling);
  EXPECT_THAT(samples_on("yoke", model, settings), agree_with(samples_on("beagle", model, settings)));
}

INSTANTIATE_TEST_SUITE_P(DropIn, MrBayesModels,
                         ::testing::Combine(::testing::ValuesIn(mrbayes_models),
                                            ::testing::Values("dynamic", "always")),
                         [](const auto& each) {
                           return fmt::format("{}_{}", std::get<0>(each.param).name, std::get<1>(each.param));
                         });

TEST_F(MrBayes, DefaultPrecisionMatchesDoubleAtTheStartDespiteUnderflow) {
  YOKE_NEED_TEST_DATA();
  const double expected = samples_on("beagle", mrbayes_models[2], "beagleprecision=double").at(0);
  EXPECT_NEAR(samples_on("yoke", mrbayes_models[2], "").at(0), expected, 2e-6 * -expected);
}

TEST_F(MrBayes, RunsShareAServer) {
  const ServerProcess server(*this, "server");
  MrBayesModel model = mrbayes_models.back();
  model.commands = "lset nst=6 rates=invgamma ngammacat=19";  // a small problem would stay on the calling thread
  const auto through = [&](const std::string& name, const std::string& devices) {
    return start(fmt::format("export YOKE_DEVICES=\"{}\"; {}", devices, prepare(name, model, "")));
  };
  ShellJob first = through("first", "unix:$PWD/server.sock");
  ShellJob second = through("second", "cpu@1 " + server.tcp_address + "@2");
  const std::vector<double> expected = samples_on("yoke", model, "");
  const ProcessResult finished = first.finish();
  EXPECT_THAT(finished.output, ::testing::ContainsRegex("Rsrc Name : unix:"));
  EXPECT_EQ(samples_of("first", finished), expected);
  EXPECT_EQ(samples_of("second", second.finish()), expected);
  EXPECT_TRUE(server.becomes_idle());
}

TEST_F(MrBayes, AGpuIsChosenByKindOrByNumber) {
  if (YOKE_HAS_CUDA == 0) GTEST_SKIP() << "this build has no CUDA";
  MrBayesModel model = mrbayes_models.back();
  model.generations = 20;
  model.sites = 60;
  const std::vector<double> expected = samples_on("beagle", model, "beagledevice=cpu beagleprecision=double");
  for (const auto& [choice, gpu] : {std::pair("beagledevice=gpu", "cuda:0"), std::pair("beagleresource=2", "cuda:1")}) {
    const ProcessResult finished = run(prepare("emulated", model, fmt::format("{} beagleprecision=double", choice)));
    EXPECT_THAT(finished.output, ::testing::HasSubstr(fmt::format("Rsrc Name : {}", gpu)));
    EXPECT_THAT(samples_of("emulated", finished), agree_with(expected));
    // The work really goes to the GPU, so a failed launch is reported.
    EXPECT_THAT(run("export YOKE_EMULATED_FAULT=cudaLaunchKernel; " + prepare("emulated", model, choice)).errors,
                ::testing::HasSubstr(fmt::format("{} is lost", gpu)));
  }
}

TEST_F(MrBayes, AServerThatIsNotThereIsNamed) {
  EXPECT_THAT(run("export YOKE_DEVICES=unix:gone.sock; " + prepare("yoke", mrbayes_models.back(), "")).errors,
              ::testing::ContainsRegex("yoke, in place of BEAGLE: .*gone.sock"));
}

}  // namespace
}  // namespace yoke::testing
