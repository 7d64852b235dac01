// `yoke-fc`, which `yoke fc` runs: gfortran for Fortran-DVMH.

#include <fmt/format.h>

#include "driver/compilation.hpp"

namespace yoke::dvmh {
namespace {

constexpr std::string_view help = R"(Compile Fortran with !DVM$ directives, for cores, GPUs and clusters
Usage: yoke fc [--cuda] [--emit FOLDER] ARGUMENTS OF GFORTRAN
   as: yoke fc -O3 jacobi.f90 -o jacobi

Options:
  --cuda          Also translate the loops of regions for GPUs, with nvcc
  --emit FOLDER   Write the generated code there, to be read

All other arguments go to gfortran. yoke-fc is the same in one word, for FC=.
The program runs alone or under mpirun. YOKE_DEVICES gives it devices and weights,
and YOKE_GRID_CHECK=1 has it check its directives.
)";

void link(const CommandLine& command, const Toolchain& tools, const Arguments& objects) {
  Arguments arguments = command.for_linking;
  for (std::size_t at = objects.size(); at-- > 0;) {
    arguments.insert(arguments.begin() + static_cast<std::ptrdiff_t>(command.sources[at].position), objects[at]);
  }
  run_tool(Arguments{tools.gfortran} + arguments + tools.link_arguments(command.goal == CommandLine::Goal::program));
}

void build(const CommandLine& command) {
  using Goal = CommandLine::Goal;
  const Toolchain tools;
  if (command.goal == Goal::other) return run_tool(Arguments{tools.gfortran} + command.for_gfortran);
  const TemporaryFolder folder;
  const bool links = command.goal >= Goal::library;
  Arguments objects;
  for (const SourceArgument& source : command.sources) {
    const std::string own_name = source.path.stem().string() + (command.goal == Goal::assembly ? ".s" : ".o");
    objects.push_back(links ? (folder.path / fmt::format("{}-{}", objects.size(), own_name)).string()
                            : command.output.value_or(own_name));
    compile_source(source, objects.back(), command, tools, folder.path);
  }
  if (links) return link(command, tools, objects);
  if (!command.other_inputs.empty()) run_tool(Arguments{tools.gfortran} + command.for_linking);
}

}  // namespace
}  // namespace yoke::dvmh

int main(int argc, char** argv) try {
  using namespace yoke::dvmh;
  const Arguments arguments(argv + std::min(argc, 1), argv + argc);
  if (arguments.empty()) throw UsageError("no files are given");
  if (arguments[0] == "--help" || arguments[0] == "-h") {
    fmt::print("{}", help);
  } else {
    build(CommandLine(arguments));
  }
  return 0;
} catch (const yoke::dvmh::UsageError& error) {
  std::fprintf(stderr, "yoke fc: %s\nSee 'yoke fc --help'.\n", error.what());
  return 2;
} catch (const yoke::dvmh::ToolFailed&) {
  return 1;
} catch (const yoke::dvmh::CompileError& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "yoke fc: %s\n", error.what());
  return 1;
}
