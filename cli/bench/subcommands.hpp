#pragma once

#include <CLI/App.hpp>

#include "yoke/registry.hpp"

namespace yoke::cli {

// Each of these defines the options and the action of one subcommand of `yoke bench`.
void add_latency(CLI::App& latency);
void add_sgemm(CLI::App& command);
void add_stream(CLI::App& command);

void register_latency_kernel(Registry& registry);

}  // namespace yoke::cli
