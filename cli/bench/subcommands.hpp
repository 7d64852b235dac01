#pragma once

#include <CLI/App.hpp>

namespace yoke::cli {

// Each of these defines the options and the action of one subcommand of `yoke bench`.
void add_latency(CLI::App& latency);
void add_sgemm(CLI::App& command);
void add_stream(CLI::App& command);

}  // namespace yoke::cli
