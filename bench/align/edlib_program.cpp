// Does the job of `yoke align --pairs --preset edit` with edlib.
// Usage: edlib_align QUERIES TARGETS

#include <edlib.h>

#include <iostream>
#include <vector>

#include "align/peer_program.hpp"

int main(int argc, char** argv) try {
  using namespace yoke::bench;
  const std::vector<std::string> words(argv + 1, argv + argc);
  EdlibAlignResult result{};
  const auto align = [&](std::string_view query, std::string_view target) {
    edlibFreeAlignResult(result);
    result = edlibAlign(query.data(), static_cast<int>(query.size()), target.data(), static_cast<int>(target.size()),
                        edlibNewAlignConfig(-1, EDLIB_MODE_NW, EDLIB_TASK_PATH, nullptr, 0));
    if (result.status != EDLIB_STATUS_OK) throw std::runtime_error("edlib has failed");
    return PeerAlignment{-result.editDistance,
                         std::string_view(reinterpret_cast<const char*>(result.alignment), result.alignmentLength)};
  };
  print_pairs(MappedFasta(words.at(0)), MappedFasta(words.at(1)), align, [](int code) { return "=IDX"[code]; });
} catch (const std::exception& error) {
  std::cerr << "edlib_align: " << error.what() << '\n';
  return 1;
}
