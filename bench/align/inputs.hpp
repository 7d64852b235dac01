#pragma once

// Finds and loads the sequences that the alignment benchmarks use.

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "yoke/align/sequence.hpp"

namespace yoke::bench {

inline std::filesystem::path test_data() {
  const char* chosen = secure_getenv("YOKE_TEST_DATA");
  return chosen ? chosen : YOKE_SOURCE_DIR "/../shared/data";
}

inline std::filesystem::path real_sequences() { return test_data() / "align"; }

inline bool has_real_sequences() { return std::filesystem::is_directory(real_sequences()); }

/// Returns the path of the real data set of this name if it exists, and otherwise that of a simulated one like it.
inline std::string input_path(const std::string& name) {
  for (const char* suffix : {".fa.gz", ".fa"}) {
    const std::filesystem::path real = real_sequences() / (name + suffix);
    if (std::filesystem::exists(real)) return real;
  }
  return YOKE_SIMULATED_DATA "/simulated_" + name + ".fa";
}

inline std::vector<align::Sequence> load_input(const std::string& name) {
  std::vector<align::Sequence> sequences;
  const auto source = align::read_sequences(input_path(name));
  while (auto sequence = source->next()) sequences.push_back(std::move(*sequence));
  return sequences;
}

inline double cells_of_pairs(const std::vector<align::Sequence>& queries, const std::vector<align::Sequence>& targets) {
  double cells = 0;
  for (std::size_t i = 0; i < queries.size(); ++i) {
    cells += static_cast<double>(queries[i].letters.size() * targets[i].letters.size());
  }
  return cells;
}

}  // namespace yoke::bench
