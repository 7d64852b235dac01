#include "jobs/setup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace yoke::align {

Setup::Setup(Pool chosen_devices, Options chosen_options)
    : devices(std::move(chosen_devices)), options(std::move(chosen_options)), encoding(options.scoring) {
  for (const Device& device : devices.devices()) {
    const DeviceInfo info = device.info();
    threads += info.threads;
    memory_bytes = std::min(memory_bytes, info.memory_bytes);
  }
  check_scoring(options.scoring);
  if (options.both_strands && options.scoring.substitution.alphabet() == Alphabet::protein) {
    throw InvalidArgument(fmt::format("a protein has no other strand, and {} scores proteins; use the forward strand",
                                      options.scoring.substitution.name()));
  }
  if (options.mode == Mode::local) statistics = published_statistics(options.scoring);
}

std::vector<kernels::Model> Setup::model() const {
  std::vector<kernels::Model> models{encoding.model()};
  models[0].mode = static_cast<std::int32_t>(options.mode);
  models[0].scratch_goal_bytes = static_cast<std::uint32_t>(std::min<std::size_t>(memory_bytes / 4, 128 << 20));
  return models;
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

std::size_t Setup::batch_bytes() const { return std::min<std::size_t>(memory_bytes / 32, 1 << 20); }

}  // namespace yoke::align
