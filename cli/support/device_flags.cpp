#include "support/device_flags.hpp"

#include <fmt/format.h>

#include <cmath>
#include <iostream>

#include "commands.hpp"
#include "support/flags.hpp"
#include "support/signals.hpp"
#include "yoke/plugin.hpp"
#include "yoke/trace.hpp"

namespace yoke::cli {
namespace {

std::string environment_variable(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

std::optional<double> parse_timeout(const std::string& text) {
  const std::optional<double> seconds = parse_positive(text);
  return seconds >= 0.01 && seconds <= 1e7 ? seconds : std::nullopt;
}

}  // namespace

void refuse_unjoined_task() {
  // A job of one rank under mpirun may lie anywhere within a Slurm step.
  if (parse_number<unsigned>(environment_variable("SLURM_PROCID")).value_or(0) == 0 ||
      environment_variable("YOKE_MPI") == "0" || !environment_variable("OMPI_COMM_WORLD_SIZE").empty())
    return;
  throw UsageError(
      "each task of srun would do the whole job; join them with srun --mpi=pmix, or set YOKE_MPI=0 if each has a job "
      "of its own");
}

void DeviceFlags::add_to(CLI::App& command) {
  const auto options = {
      command
          .add_option(
              "--device", specs,
              "cpu, cpu:0-3, cuda:0, unix:PATH or tcp://HOST:PORT; repeat for several, with SPEC@2.5 for a weight "
              "(default: YOKE_DEVICES, or cpu)")
          ->type_name("SPEC")
          ->allow_extra_args(false),
      command
          .add_option(
              "--threads", threads,
              "Cores to use, unless the device is a server's (default: YOKE_THREADS, or all); on a GPU, streams (16)")
          ->type_name("N")
          ->transform(whole_number(1, max_device_threads)),
      command
          .add_option("--memory", memory_bytes,
                      "Memory to use, likewise, as in 2G (default: 3/4 of the machine's, 7/8 of a GPU's)")
          ->type_name("SIZE")
          ->transform(byte_size()),
      add_choice<Policy>(
          command, "--policy", policy,
          {{"big-first", Policy::big_first}, {"small-first", Policy::small_first}, {"fifo", Policy::fifo}},
          "The order of tasks (default: big-first)"),
      add_choice<Pinning>(
          command, "--pinning,--placement", pinning,
          {{"scatter-compact", Pinning::scatter_compact}, {"compact", Pinning::compact}, {"none", Pinning::none}},
          "How workers are tied to cores (default: scatter-compact for named cores or a server on all cores, else "
          "none)"),
      command.add_option("--trace", trace_path, "Write a timeline that Perfetto opens")->type_name("FILE"),
      command.add_option("--key-file", key_file, "The secret for TCP (default: yoke/key in the XDG config folder)")
          ->type_name("FILE"),
      add_parsed(
          command, "--timeout", timeout_seconds, parse_timeout, "a number of seconds from 0.01 to 10,000,000",
          fmt::format("How long to wait for a silent server when no other device can take its work (default: {})",
                      timeout_seconds))
          ->type_name("SECONDS")};
  for (CLI::Option* option : options) option->group("Device");
}

std::vector<std::string> DeviceFlags::chosen_specs() const {
  if (!specs.empty()) return specs;
  const std::vector<std::string> listed = default_devices({});
  return listed.empty() ? default_specs() : listed;
}

DeviceSetup::DeviceSetup(const DeviceFlags& flags, bool traces)
    : options_{.threads = flags.threads,
               .memory_bytes = flags.memory_bytes,
               .policy = flags.policy,
               .pinning = flags.pinning.value_or(Pinning::none),
               .key_file = flags.key_file,
               .patience = std::chrono::milliseconds(std::llround(1000 * flags.timeout_seconds))} {
  if (traces && !flags.trace_path.empty()) {
    trace_file_.emplace(flags.trace_path);
    trace_stream_.open(fmt::format("/dev/fd/{}", trace_file_->descriptor()), std::ios::app);
    options_.trace = std::make_shared<Trace>(trace_stream_);
  }
  register_all_kernels(options_.kernels);
  for (const std::string& plugin : flags.plugins) load_plugin(plugin, options_.kernels);
}

DeviceSetup::~DeviceSetup() {
  if (options_.trace) options_.trace->finish();
}

void DeviceSetup::finish() {
  if (!options_.trace) return;
  std::exchange(options_.trace, nullptr)->finish();
  trace_stream_.close();
  if (!trace_stream_) throw IoError(fmt::format("cannot write the trace to {}", trace_file_->name()));
  trace_file_->commit();
}

OpenDevices::OpenDevices(const DeviceFlags& flags, Cluster* cluster)
    : setup_(flags, cluster == nullptr || cluster->is_host()) {
  const std::vector<std::string> specs = flags.chosen_specs();
  const DeviceOptions& options = setup_.options();
  pool_ = with_usage_errors([&] { return cluster ? cluster->open(specs, options) : open_pool(specs, options); });
}

void OpenDevices::finish(std::initializer_list<OutputFile*> outputs, OutputErrors errors) {
  await_launcher_signal();
  for (OutputFile* output : outputs) {
    if (output) errors.attempt([output] { output->commit(); });
  }
  errors.attempt([this] { setup_.finish(); });
  errors.throw_if_any();
}

const Device& OpenDevices::only() const {
  const std::span<const Device> devices = pool_->devices();
  if (devices.size() > 1) throw UsageError(fmt::format("this command runs on one device, not {}", devices.size()));
  return devices.front();
}

void work_on_devices(const DeviceFlags& flags, const std::function<void(OpenDevices&)>& work) {
  Cluster cluster;
  if (cluster.is_host()) refuse_unjoined_task();
  OpenDevices devices(flags, &cluster);
  if (!cluster.is_host()) return;
  work(devices);
  for (const Device& device : devices.pool().devices()) {
    if (device.lost())
      std::cerr << fmt::format("yoke: note that {} was lost on the way; the output is whole\n", device.info().name);
  }
}

}  // namespace yoke::cli
