#include "jobs/targets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "common/text_input.hpp"
#include "io/aligned_letters.hpp"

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

/// Whether each device of the pool is a server with other clients and less than `bytes` free. If all of its clients
/// kept their targets resident, no task would fit.
bool lacks_free_memory(const Pool& pool, std::size_t bytes) {
  return std::ranges::all_of(pool.devices(), [](const Device& device) { return device.info().is_remote; }) &&
         std::ranges::all_of(pool.status(), [bytes](const DeviceStatus& status) {
           return !status.other_clients.empty() && status.memory_bytes - status.memory_used_bytes < bytes;
         });
}

/// Returns a name that two targets have, if there is one. `hashes` has the hash of each target's name.
std::optional<std::string> repeated_name(const Targets& targets, std::vector<std::size_t> hashes) {
  std::ranges::sort(hashes);
  const auto repeated = std::ranges::adjacent_find(hashes);
  for (std::size_t index = 0; repeated != hashes.end() && index < targets.size(); ++index) {
    const std::shared_ptr<const Sequence> target = targets.at(index);
    if (std::hash<std::string>()(target->name) == *repeated) return target->name;
  }
  return std::nullopt;
}

/// In the temporary file, a record is the length of its name, the name, the description and the letters.
using NameLength = std::uint32_t;

}  // namespace

Targets::Targets(const Setup& setup, SequenceSource& source)
    : origin_(source.origin()), copies_(setup.options.circular ? 2 : 1) {
  read(setup, source);
  // Translating the targets for each block of queries costs little beside aligning their six frames.
  if (!setup.encoding.translates(Side::target)) make_resident_if_it_fits(setup);
  choose_scan_order();
}

void Targets::read(const Setup& setup, SequenceSource& source) {
  constexpr std::size_t bytes_per_held_record = 200;
  const std::size_t max_held_bytes = std::min<std::size_t>(setup.memory_bytes / 2, 256 << 20);
  std::vector<std::size_t> name_hashes;
  const auto write_out = [this](const Sequence& record) {
    const auto name_length = static_cast<NameLength>(record.name.size());
    spool_->append({reinterpret_cast<const char*>(&name_length), sizeof name_length});
    for (const std::string* text : {&record.name, &record.description, &record.letters}) spool_->append(*text);
  };
  while (std::optional<Sequence> target = source.next()) {
    if (setup.options.stop.stop_requested()) throw Cancelled("reading the targets was stopped on request");
    setup.encoding.check(*target, Side::target, origin_);
    if (setup.options.on_note) name_hashes.push_back(std::hash<std::string>()(target->name));
    max_length_ = std::max(max_length_, target->letters.size());
    starts_.push_back({starts_.back().headers + sizeof(NameLength) + target->name.size() + target->description.size(),
                       residues() + target->letters.size()});
    if (!spool_ && starts_.back().headers + residues() + size() * bytes_per_held_record > max_held_bytes) {
      spool_.emplace();
      for (const std::shared_ptr<const Sequence>& record : std::exchange(held_, {})) write_out(*record);
    }
    if (spool_) {
      write_out(*target);
    } else {
      held_.push_back(std::make_shared<Sequence>(
          Sequence{std::move(target->name), std::move(target->letters), "", std::move(target->description)}));
    }
  }
  if (spool_) spool_->finish_writing();
  if (const std::optional<std::string> name = repeated_name(*this, std::move(name_hashes))) {
    setup.note(fmt::format("{} has several records named {}; the column target_header can tell them apart", origin_,
                           files::excerpt(*name)));
  }
}

void Targets::make_resident_if_it_fits(const Setup& setup) {
  constexpr std::size_t scratch_bytes_per_letter = 8;
  const std::size_t largest_task_bytes = size() == 0 ? 0 : max_length_ * scratch_bytes_per_letter + (256 << 10);
  const std::size_t budget = setup.memory_bytes;
  const std::size_t working_bytes = std::max(budget / 2, largest_task_bytes);
  const std::size_t needed_bytes = copies_ * residues() + working_bytes;
  if (needed_bytes > budget || (!setup.options.share_targets && lacks_free_memory(setup.devices, needed_bytes))) return;
  make_resident(setup);
  // Check again, because other clients may have uploaded their targets at the same time.
  if (lacks_free_memory(setup.devices, working_bytes)) resident_.reset();
}

void Targets::make_resident(const Setup& setup) {
  constexpr std::size_t piece_bytes = 256 << 10;
  ambiguities_.resize(size());
  std::size_t index = 0;
  const auto next_piece = [&] {
    std::vector<kernels::Code> piece;
    if (index < size()) piece.reserve(std::min(2 * piece_bytes, copies_ * residues()));
    for (; piece.size() < piece_bytes && index < size(); ++index) {
      const std::shared_ptr<const Sequence> target = at(index);
      for (std::size_t copy = 0; copy < copies_; ++copy) setup.encoding.append(target->letters, Side::target, 1, piece);
      ambiguities_[index] = setup.encoding.ambiguity_of(std::span(piece).last(length(index)));
    }
    return piece;
  };
  const std::string name = setup.options.share_targets ? fingerprint(next_piece) : "";
  index = 0;
  try {
    resident_ = setup.devices.replicate<kernels::Code>(copies_ * residues(), next_piece, name);
  } catch (const OutOfMemory&) {
    resident_.reset();  // other buffers hold the memory, so each task will carry its targets
  }
}

void Targets::choose_scan_order() {
  scan_order_.resize(size());
  std::iota(scan_order_.begin(), scan_order_.end(), 0);
  const auto file_offset = [this](std::size_t index) { return starts_[index].headers + starts_[index].letters; };
  for (auto first = scan_order_.begin(); first != scan_order_.end();) {
    const auto last = std::find_if(first + 1, scan_order_.end(), [&](std::size_t index) {
      return spool_ && file_offset(index + 1) - file_offset(*first) > Spool::cached_bytes / 2;
    });
    std::stable_sort(first, last, [this](std::size_t a, std::size_t b) { return length(a) > length(b); });
    first = last;
  }
}

std::shared_ptr<const Sequence> Targets::at(std::size_t index) const {
  if (!spool_) return held_[index];
  const Start start = starts_[index];
  const std::size_t header_bytes = starts_[index + 1].headers - start.headers;
  std::string record = spool_->read(start.headers + start.letters, header_bytes + length(index));
  NameLength name_length = 0;
  std::memcpy(&name_length, record.data(), sizeof name_length);
  const std::size_t name_end = sizeof name_length + name_length;
  auto target = std::make_shared<Sequence>(Sequence{.name = record.substr(sizeof name_length, name_length),
                                                    .description = record.substr(name_end, header_bytes - name_end)});
  target->letters = std::move(record.erase(0, header_bytes));
  return target;
}

kernels::SequenceRange TargetArguments::locate(std::size_t index, const Sequence* target, Range range, Frame frame) {
  if (database_ && database_->resident()) {
    resident_ambiguity_ = std::max(resident_ambiguity_, database_->resident_ambiguity(index));
    return database_->resident_range(index, range);
  }
  const std::string_view letters = target->letters;
  if (range.end > letters.size())
    return encoding_->append(letters_around(letters, range.begin, range.end), Side::target, frame, codes_);
  return encoding_->append(letters.substr(range.begin, range.size()), Side::target, frame, codes_);
}

void TargetArguments::add_resident(std::span<const std::size_t> indices) {
  const std::size_t first = ranges_.size();
  ranges_.resize(first + indices.size());
  std::ranges::transform(indices, ranges_.data() + first, [&](std::size_t index) {
    return database_->resident_range(index, {0, static_cast<std::uint32_t>(database_->length(index))});
  });
  Ambiguity highest = resident_ambiguity_;
  for (const std::size_t index : indices) highest = std::max(highest, database_->resident_ambiguity(index));
  resident_ambiguity_ = highest;
}

In<kernels::Code> TargetArguments::take_codes() {
  if (database_ && database_->resident()) return *database_->resident();
  return std::move(codes_);
}

}  // namespace yoke::align
