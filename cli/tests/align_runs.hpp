#pragma once

#include <random>

#include "shell.hpp"

namespace yoke::testing {

/// A fixture with two `yoke align` commands that each submit many tasks. Tests run them on other devices, and compare
/// the output with that of a plain local run.
class AlignRuns : public ::testing::Test, public Shell {
 protected:
  static constexpr std::string_view pairs = "yoke align a.fa b.fa --pairs -q";
  static constexpr std::string_view search = "yoke align queries.fa database.fa --top 3 --strand both -q";

  AlignRuns() {
    // Each pair of 6000 letters becomes a task of its own, while the short pairs are batched.
    for (const char* name : {"a.fa", "b.fa"}) folder.write(name, random_records(12, 6000) + random_records(100, 150));
    folder.write("queries.fa", random_records(8, 300));
    folder.write("database.fa", random_records(1000, 200));
  }

  static std::string on(std::string_view device, std::string_view command) {
    return fmt::format("{} --device {}", command, device);
  }

  void expect_local_output(const ProcessResult& finished, std::string_view command) {
    const auto [known, is_new] = local_outputs_.try_emplace(std::string(command));
    if (is_new) known->second = output_of(command);
    EXPECT_GT(parse_table(known->second).size(), 20);
    EXPECT_EQ(finished.status, 0) << finished.errors;
    EXPECT_EQ(finished.output, known->second) << command;
  }

 private:
  std::string random_records(int count, int length) {
    std::string text;
    for (int record = 0; record < count; ++record) {
      text += fmt::format(">r{}\n", random_());
      for (int letter = 0; letter < length; ++letter) text += "ACGT"[random_() % 4];
      text += '\n';
    }
    return text;
  }

  std::mt19937 random_;
  std::map<std::string, std::string> local_outputs_;
};

}  // namespace yoke::testing
