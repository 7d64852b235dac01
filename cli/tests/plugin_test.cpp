// Tests which plugins `yoke serve` loads, and which it refuses.

#include "yoke/plugin.hpp"
#include "shell.hpp"

namespace yoke::testing {
namespace {

class Plugins : public ::testing::Test, public Shell {
 protected:
  Plugins() { output_of(fmt::format("cp '{0}'/libtest_*plugin.so . && ln -s '{0}/libyoke.so' .", YOKE_LIBRARIES)); }

  void expect_refusal(std::string_view flags, const std::string& message) const {
    expect_failure(fmt::format("exec yoke serve --listen unix:server.sock {}", flags), 1, message);
    EXPECT_FALSE(files().contains("server.sock"));
  }
};

TEST_F(Plugins, AFileThatCannotBeLoadedIsNamed) {
  folder.write("text.so", "not a library");
  expect_refusal("--plugin absent.so", "cannot load the plugin absent.so: ");
  expect_refusal("--plugin text.so", "cannot load the plugin text.so: ");
  expect_refusal("--plugin ''", "cannot load the plugin : ");
}

TEST_F(Plugins, ABareNameIsNotSearchedOnTheLibraryPath) { expect_refusal("--plugin libm.so.6", "No such file"); }

TEST_F(Plugins, ALibraryThatIsNotAPluginIsRefused) { expect_refusal("--plugin libyoke.so", "libyoke.so is no plugin"); }

TEST_F(Plugins, AnotherVersionIsRefused) {
  expect_refusal("--plugin libtest_future_plugin.so", "libtest_future_plugin.so is a plugin of version 1000");
}

TEST_F(Plugins, TwoPluginsMayUseTheSameCppName) {
  Registry registry;
  for (const char* name : {"libtest_plugin.so", "libtest_twin_plugin.so"}) load_plugin(folder / name, registry);
  EXPECT_TRUE(registry.has("test.hold") && registry.has("twin.hold"));
}

TEST_F(Plugins, ADuplicateKernelNameIsReportedForTheLaterPlugin) {
  output_of("cp libtest_plugin.so rival.so");
  expect_refusal("--plugin libtest_plugin.so --plugin rival.so",
                 "cannot load the plugin rival.so: test.hold: a kernel of this name is registered already");
}

}  // namespace
}  // namespace yoke::testing
