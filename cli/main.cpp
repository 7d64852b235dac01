// The entry point of the `yoke` command. It parses the arguments, and turns exceptions into messages and exit codes.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <system_error>

#include "commands.hpp"
#include "support/completion.hpp"
#include "support/flags.hpp"
#include "support/manual_page.hpp"
#include "support/signals.hpp"

namespace {

constexpr int exit_failure = 1;
constexpr int exit_usage = 2;

/// Returns the full name of the subcommand that the user chose, such as "yoke bench latency".
std::string chosen_command(const CLI::App& program) {
  const std::vector<CLI::App*> chosen = program.get_subcommands();
  return chosen.empty() ? program.get_name() : program.get_name() + " " + chosen_command(*chosen.front());
}

/// Adds the subcommand that the first argument names, or all of them if there is none. Defining the options of all
/// would take longer than a small job does.
void add_commands(CLI::App& program, int argc, char** argv) {
  const std::vector<yoke::cli::Command> commands = yoke::cli::all_commands();
  const auto named = std::ranges::find(commands, argc > 1 ? argv[1] : "", &yoke::cli::Command::name);
  if (named != commands.end()) return named->run_unparsed ? named->run_unparsed(argv + 1) : named->add(program);
  for (const yoke::cli::Command& command : commands) command.add(program);
}

int refuse_usage(const CLI::App& program, std::string_view cause) {
  std::cerr << fmt::format("{0}: {1}\nSee '{0} --help'.\n", chosen_command(program), cause);
  return exit_usage;
}

/// Handles --manual-page (for the build) and --complete (for bash), which the help does not list. Returns whether
/// `arguments` held one of them.
bool handle_hidden_options(const CLI::App& program, const std::vector<std::string>& arguments) {
  if (arguments == std::vector<std::string>{"--manual-page"}) {
    std::cout << yoke::cli::manual_page(program);
    return true;
  }
  if (arguments.size() < 2 || arguments[0] != "--complete") return false;
  for (const std::string& word : yoke::cli::completions(program, std::span(arguments).subspan(1)))
    std::cout << word << '\n';
  return true;
}

int run(CLI::App& program, int argc, char** argv) {
  try {
    program.parse(argc, argv);
    return 0;
  } catch (const CLI::Success& help_or_version) {
    return program.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    // CLI11 reports a missing argument before an unknown one, but the unknown one is more often the real mistake.
    const std::vector<std::string> unknown = program.remaining(true);
    return refuse_usage(program,
                        unknown.empty() ? error.what() : fmt::format("'{}' is not expected here", unknown.front()));
  } catch (const yoke::cli::UsageError& error) {
    return refuse_usage(program, error.what());
  } catch (const std::bad_alloc&) {
    std::cerr << chosen_command(program) << ": the system is out of memory; a smaller --memory may make the job fit\n";
  } catch (const std::system_error& error) {
    const bool is_thread_limit = error.code() == std::errc::resource_unavailable_try_again;
    std::cerr << chosen_command(program) << ": "
              << (is_thread_limit ? "cannot start a thread; lower --threads, or raise ulimit -v or -u" : error.what())
              << '\n';
  } catch (const std::exception& error) {
    std::cerr << chosen_command(program) << ": " << error.what() << '\n';
  }
  yoke::cli::die_if_signalled();
  return exit_failure;
}

}  // namespace

int main(int argc, char** argv) try {
  // By default, CUDA maps all streams onto 8 hardware queues, where one stream's task can delay another's.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);  // NOLINT(concurrency-mt-unsafe): there is no other thread yet
  // Without this, OpenBLAS starts threads of its own as soon as it is loaded.
  setenv("OPENBLAS_NUM_THREADS", "1", 0);  // NOLINT(concurrency-mt-unsafe): there is no other thread yet
  CLI::App program("Scientific tools on cores and GPUs that many tasks share.", "yoke");
  program.set_version_flag("--version", "yoke " YOKE_VERSION);
  program.require_subcommand(1);
  program.get_formatter()->column_width(34);
  add_commands(program, argc, argv);
  yoke::cli::prepare_for_signals();
  return handle_hidden_options(program, {argv + std::min(argc, 1), argv + argc}) ? 0 : run(program, argc, argv);
} catch (const std::exception& error) {
  std::cerr << "yoke: " << error.what() << '\n';
  return exit_failure;
}
