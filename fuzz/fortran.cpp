// Feeds the Fortran-DVMH translator source in both forms. It may refuse, but must not crash or take long.

#include <cstdint>

#include "translator/translator.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  using namespace yoke::dvmh;
  const FileContents file{"fuzzed.f90", std::string(reinterpret_cast<const char*>(bytes), size)};
  const auto no_file = [](const std::string&) { return std::optional<FileContents>(); };
  for (const bool is_fixed : {false, true}) {
    try {
      const Translation made = translate(file, {{is_fixed}, {}, true, no_file, no_file});
      if (made.fortran) made.fortran->text(is_fixed, true);
      // The summaries must be readable, whatever the modules hold.
      ModuleLibrary library([&](const std::string& name) {
        return made.summaries.contains(name) ? std::optional(FileContents{name, made.summaries.at(name)})
                                             : std::nullopt;
      });
      for (const auto& [name, summary] : made.summaries) library.find(name);
    } catch (const CompileError&) {
    }
  }
  return 0;
}
