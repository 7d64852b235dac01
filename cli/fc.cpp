// `yoke fc`: runs `yoke-fc`, the Fortran-DVMH compiler, which reads its own arguments.

#include <unistd.h>

#include <filesystem>
#include <system_error>

#include "commands.hpp"

namespace yoke::cli {

void add_fc_command(CLI::App& program) {
  program.add_subcommand("fc", "Compile Fortran with DVMH directives, for cores, GPUs and clusters");
}

void run_fortran_compiler(char** arguments) {
  std::string compiler = std::filesystem::canonical("/proc/self/exe").replace_filename("yoke-fc");
  arguments[0] = compiler.data();
  execv(compiler.c_str(), arguments);
  throw std::system_error(errno, std::generic_category(), "cannot run " + compiler);
}

}  // namespace yoke::cli
