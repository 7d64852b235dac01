#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>

namespace yoke::testing {

/// A private folder that goes with this object.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "yoke-test-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
    path_ = pattern;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ / name; }

  /// Returns the new file's path.
  std::string write(std::string_view name, std::string_view content) const {
    std::ofstream(*this / name, std::ios::binary) << content;
    return *this / name;
  }

 private:
  std::filesystem::path path_;
};

inline std::string read_file(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

/// The folder of real inputs with answers from independent programs.
inline std::filesystem::path test_data() {
  const char* chosen = secure_getenv("YOKE_TEST_DATA");
  return chosen ? chosen : YOKE_SOURCE_DIR "/../shared/data";
}

/// A fixture for tests that read `test_data()`. Without the folder they skip, except in CI, where they fail.
class WithTestData : public ::testing::Test {
 protected:
  void SetUp() override {
    if (std::filesystem::is_directory(test_data())) return;
    ASSERT_EQ(secure_getenv("CI"), nullptr) << "CI needs the test data at " << test_data();
    GTEST_SKIP() << "no test data at " << test_data() << "; set YOKE_TEST_DATA";
  }
};

}  // namespace yoke::testing
