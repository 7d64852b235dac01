#include "jobs/setup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernels/lanes/lanes.hpp"

namespace yoke::align {
namespace {

constexpr std::size_t gpu_task_scale = 32;
constexpr std::size_t gpu_lanes = 1024;

kernels::Model model_for(const DeviceInfo& device, kernels::Model model, Mode mode) {
  model.mode = static_cast<std::int32_t>(mode);
  // A GPU gets a higher cap, because each of its tasks has thousands of pairs in progress. It gets a smaller fraction
  // of the memory, because many of its tasks run at once.
  const std::size_t goal_bytes = device.kind == DeviceKind::cuda
                                     ? std::min<std::size_t>(device.memory_bytes / 16, 1 << 30)
                                     : std::min<std::size_t>(device.memory_bytes / 4, 128 << 20);
  model.scratch_goal_bytes = static_cast<std::uint32_t>(goal_bytes);
  return model;
}

}  // namespace

Setup::Setup(Pool chosen_devices, Options chosen_options)
    : devices(std::move(chosen_devices)),
      lanes(gpu_lanes),
      options(std::move(chosen_options)),
      encoding(options.scoring) {
  std::vector<HostData<kernels::Model>> each_model;
  for (const Device& device : devices.devices()) {
    const DeviceInfo info = device.info();
    threads += info.threads;
    memory_bytes = std::min(memory_bytes, info.memory_bytes);
    if (info.kind == DeviceKind::cuda) task_scale = gpu_task_scale;
    if (info.kind == DeviceKind::cpu) lanes = kernels::max_lanes;
    each_model.emplace_back(std::vector{model_for(info, encoding.model(), options.mode)});
  }
  models = std::make_shared<decltype(each_model)>(std::move(each_model));
  check_scoring(options.scoring);
  if (options.both_strands && options.scoring.substitution.alphabet() == Alphabet::protein) {
    throw InvalidArgument(fmt::format("a protein has no other strand, and {} scores proteins; use the forward strand",
                                      options.scoring.substitution.name()));
  }
  if (options.mode == Mode::local) statistics = published_statistics(options.scoring);
}

std::span<const Strand> Setup::strands() const {
  static constexpr std::array both{Strand::forward, Strand::reverse};
  return std::span(both).first(options.both_strands ? 2 : 1);
}

std::optional<Significance> Setup::significance(std::int32_t score, std::size_t query_length,
                                                std::size_t database_residues) const {
  if (!statistics) return std::nullopt;
  return Significance{statistics->bit_score(score), statistics->e_value(score, query_length, database_residues)};
}

std::size_t Setup::batch_bytes() const {
  return std::min<std::size_t>(memory_bytes / 32, task_scale > 1 ? 8 << 20 : 1 << 20);
}

}  // namespace yoke::align
