#include "jobs/targets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace yoke::align {
namespace {

/// Returns a name for a shared buffer, from a hash of the codes. Different codes get the same name with a chance of 1
/// in 2^64, unless they were crafted to collide.
template <class NextPiece>
std::string fingerprint(const NextPiece& next_piece) {
  std::string name = "align.targets";
  for (std::vector<kernels::Code> piece; !(piece = next_piece()).empty();) {
    name.append(piece.begin(), piece.end());
    name = fmt::format("align.targets.{:016x}", std::hash<std::string>()(name));
  }
  return name;
}

/// Whether a server in the pool has other clients and less than `bytes` free. If all of its clients kept their targets
/// resident, no task would fit.
bool lacks_free_memory(const Pool& pool, std::size_t bytes) {
  return std::ranges::any_of(pool.devices(), [bytes](const Device& device) {
    try {
      const DeviceStatus status = device.status();
      return !status.other_clients.empty() && status.memory_bytes - status.memory_used_bytes < bytes;
    } catch (const DeviceLost&) {
      return false;
    }
  });
}

}  // namespace

Targets::Targets(const Setup& setup, SequenceSource& source) {
  constexpr std::size_t bytes_per_held_record = 160;
  const std::size_t max_held_bytes = std::min<std::size_t>(setup.memory_bytes / 2, 256 << 20);
  const std::string origin = source.origin();
  while (std::optional<Sequence> target = source.next()) {
    if (setup.options.stop.stop_requested()) throw Cancelled("reading the targets was stopped on request");
    setup.encoding.check(*target, origin);
    starts_.push_back({starts_.back().names + target->name.size(), residues() + target->letters.size()});
    held_.push_back(std::make_shared<Sequence>(Sequence{std::move(target->name), std::move(target->letters)}));
    if (!spool_ && starts_.back().names + residues() + size() * bytes_per_held_record > max_held_bytes)
      spool_.emplace();
    if (!spool_) continue;
    for (const std::shared_ptr<const Sequence>& record : std::exchange(held_, {})) {
      spool_->append(record->name);
      spool_->append(record->letters);
    }
  }
  if (spool_) spool_->finish_writing();

  longest_first_.resize(size());
  std::iota(longest_first_.begin(), longest_first_.end(), 0);
  std::ranges::stable_sort(longest_first_, std::greater(), [this](std::size_t index) { return length(index); });
  constexpr std::size_t scratch_bytes_per_letter = 8;
  const std::size_t largest_task_bytes =
      size() == 0 ? 0 : length(longest_first_[0]) * scratch_bytes_per_letter + (256 << 10);
  const std::size_t budget = setup.memory_bytes;
  const std::size_t working_bytes = std::max(budget / 2, largest_task_bytes);
  if (residues() + working_bytes > budget) return;
  if (!setup.options.share_targets && lacks_free_memory(setup.devices, residues() + working_bytes)) return;
  make_resident(setup);
  // Check again, because other clients may have uploaded their targets at the same time.
  if (lacks_free_memory(setup.devices, working_bytes)) resident_.reset();
}

void Targets::make_resident(const Setup& setup) {
  constexpr std::size_t piece_bytes = 256 << 10;
  std::size_t index = 0;
  const auto next_piece = [&] {
    std::vector<kernels::Code> piece;
    while (piece.size() < piece_bytes && index < size()) setup.encoding.append_target(at(index++)->letters, piece);
    return piece;
  };
  const std::string name = setup.options.share_targets ? fingerprint(next_piece) : "";
  index = 0;
  try {
    resident_ = setup.devices.replicate<kernels::Code>(residues(), next_piece, name);
  } catch (const OutOfMemory&) {
    resident_.reset();  // other buffers hold the memory, so each task will carry its targets
  }
}

std::shared_ptr<const Sequence> Targets::at(std::size_t index) const {
  if (!spool_) return held_[index];
  const Start start = starts_[index];
  const std::size_t name_length = starts_[index + 1].names - start.names;
  std::string record = spool_->read(start.names + start.letters, name_length + length(index));
  std::string name = record.substr(0, name_length);
  return std::make_shared<Sequence>(Sequence{std::move(name), std::move(record.erase(0, name_length))});
}

void TargetArguments::add(std::size_t index, const Sequence* target) {
  if (database_ && database_->resident()) {
    ranges_.push_back(database_->resident_range(index));
  } else {
    ranges_.push_back(encoding_->append_target(target ? target->letters : database_->at(index)->letters, codes_));
  }
}

TargetArguments::CodesOn TargetArguments::take_codes() {
  if (database_ && database_->resident()) {
    return [resident = *database_->resident()](std::size_t member) { return In(resident.on(member)); };
  }
  return [codes = In(std::move(codes_))](std::size_t /*member*/) { return codes; };
}

}  // namespace yoke::align
