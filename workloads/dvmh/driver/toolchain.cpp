#include "driver/toolchain.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "runtime/system_calls.hpp"

namespace yoke::dvmh {
namespace {

namespace fs = std::filesystem;

std::string variable_or(const char* name, const char* fallback) {
  const char* value = secure_getenv(name);
  return value && *value != '\0' ? value : fallback;
}

std::optional<fs::path> find_program(const std::string& name) {
  if (name.find('/') != std::string::npos) return fs::absolute(name);
  std::istringstream folders(variable_or("PATH", ""));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access((fs::path(folder) / name).c_str(), X_OK) == 0) return fs::absolute(folder) / name;
  }
  return std::nullopt;
}

}  // namespace

void run_tool(const Arguments& command) {
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  pid_t child = 0;
  if (const int error = posix_spawnp(&child, words[0], nullptr, nullptr, words.data(), environ)) {
    throw std::system_error(error, std::generic_category(), "cannot run " + command[0]);
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) throw ToolFailed();
}

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::optional<std::string> read_file(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  std::ifstream file(path, std::ios::binary);
  if (error || !file) return std::nullopt;
  // The reader refuses a longer file, so the rest of it is not needed.
  std::string text(std::min<std::uintmax_t>(size, max_source_bytes + 1), '\0');
  return file.read(text.data(), std::ssize(text)) ? std::optional(std::move(text)) : std::nullopt;
}

void write_file(const fs::path& path, const std::string& text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text << std::flush))
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = fs::temp_directory_path() / "yoke-fc-XXXXXX";
  if (!mkdtemp(pattern.data())) throw std::system_error(errno, std::generic_category(), "cannot make " + pattern);
  path = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

Toolchain::Toolchain()
    : gfortran(variable_or("YOKE_GFORTRAN", "gfortran")), nvcc(find_program(variable_or("CUDACXX", "nvcc"))) {
  const fs::path programs = fs::canonical("/proc/self/exe").parent_path();
  // The build tree has its libraries in lib, wherever an installation has them.
  library = programs / YOKE_TO_LIBRARIES / YOKE_DVMH_LIBRARY;
  if (!fs::exists(library)) library = programs / "../lib" / YOKE_DVMH_LIBRARY;
  library = library.lexically_normal();
  include_folder = (programs / "../include").lexically_normal();
}

Arguments Toolchain::link_arguments(bool is_program) const {
  Arguments arguments{library, "-Wl,-rpath," + library.parent_path().string(),
                      "-Wl,--export-dynamic-symbol=dvmh_marker_*"};
  if (is_program) {
    std::string wrapping = "-Wl,--require-defined=main,--export-dynamic-symbol=main";
    for (const char* function : wrapped_functions) wrapping += fmt::format(",--wrap={}", function);
    arguments = arguments + Arguments{"-static-libgfortran", wrapping};
  }
  if (!nvcc) return arguments;
  // Objects with code for GPUs need these. The linker takes nothing from them otherwise.
  const fs::path toolkit = fs::weakly_canonical(*nvcc).parent_path().parent_path();
  for (const fs::path& folder : {toolkit / "lib64", toolkit / "lib", fs::path("/usr/lib/x86_64-linux-gnu"),
                                 fs::path("/usr/lib/aarch64-linux-gnu")}) {
    if (!fs::exists(folder / "libcudart_static.a")) continue;
    return arguments + Arguments{folder / "libcudart_static.a",
                                 "-Wl,--push-state,--as-needed",
                                 library.parent_path() / YOKE_CORE_LIBRARY,
                                 "-l:libstdc++.so.6",
                                 "-ldl",
                                 "-lrt",
                                 "-lpthread",
                                 "-Wl,--pop-state"};
  }
  return arguments;
}

}  // namespace yoke::dvmh
