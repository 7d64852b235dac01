#pragma once

#include "translator/translator.hpp"

namespace yoke::testing {

/// Translates free-form source as `test.f90`, with no other files.
inline dvmh::Translation translated(const std::string& source, bool makes_gpu_code = false) {
  const auto no_file = [](const std::string&) { return std::optional<dvmh::FileContents>(); };
  return dvmh::translate({"test.f90", source}, {{}, {}, makes_gpu_code, no_file, no_file});
}

}  // namespace yoke::testing
