#pragma once

#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>

namespace yoke::testing {

/// A temporary folder, which the destructor deletes with its contents.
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

  /// Writes a file in the folder, and returns its path.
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

/// Returns the folder of real inputs, whose expected answers come from independent programs.
inline std::filesystem::path test_data() {
  const char* chosen = secure_getenv("YOKE_TEST_DATA");
  return chosen ? chosen : YOKE_SOURCE_DIR "/../shared/data";
}

/// Skips the test unless `is_there`. In CI, it fails the test instead.
#define YOKE_NEED(is_there, what)                                     \
  if (!(is_there)) {                                                  \
    ASSERT_EQ(secure_getenv("CI"), nullptr) << "CI needs " << (what); \
    GTEST_SKIP() << "this needs " << (what);                          \
  }
#define YOKE_NEED_PROGRAM(name) YOKE_NEED(::yoke::testing::has_program(name), name)

/// Skips the test if the real inputs are absent. They are other people's files, so no clone has them.
#define YOKE_NEED_TEST_DATA()                                       \
  if (!std::filesystem::is_directory(::yoke::testing::test_data())) \
  GTEST_SKIP() << "this needs the folder YOKE_TEST_DATA"

inline bool has_program(const std::string& name) {
  return pclose(popen(("command -v " + name + " > /dev/null").c_str(), "r")) == 0;
}

/// A fixture for tests that read `test_data()`.
class WithTestData : public ::testing::Test {
 protected:
  void SetUp() override { YOKE_NEED_TEST_DATA(); }
};

}  // namespace yoke::testing
