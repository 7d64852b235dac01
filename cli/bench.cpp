// `yoke bench`: groups the subcommands that measure a device. They are defined in bench/.

#include "bench/subcommands.hpp"
#include "commands.hpp"

namespace yoke::cli {

void add_bench_command(CLI::App& program) {
  CLI::App& bench = *program.add_subcommand("bench", "Measure a device")->require_subcommand(1);
  add_latency(*bench.add_subcommand("latency", "Time empty tasks"));
  add_sgemm(*bench.add_subcommand("sgemm", "Time matrix products that many clients offload at once"));
  add_stream(*bench.add_subcommand("stream", "Time STREAM's copy or triad that many clients offload at once"));
}

}  // namespace yoke::cli
