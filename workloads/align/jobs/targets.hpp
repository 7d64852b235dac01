#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "jobs/setup.hpp"
#include "jobs/spool.hpp"

namespace yoke::align {

/// The sequences of a `Database`. The host keeps them in memory or in a temporary file. If they fit, each device also
/// keeps a resident copy of their codes.
class Targets {
 public:
  Targets(const Setup& setup, SequenceSource& source);

  std::size_t size() const { return starts_.size() - 1; }
  std::size_t residues() const { return starts_.back().letters; }
  std::size_t length(std::size_t index) const { return starts_[index + 1].letters - starts_[index].letters; }
  /// Prefetches what `length` reads.
  void prefetch(std::size_t index) const { __builtin_prefetch(&starts_[index + 1]); }
  std::shared_ptr<const Sequence> at(std::size_t index) const;
  const std::string& origin() const { return origin_; }
  std::size_t max_length() const { return max_length_; }
  /// Returns the indices in the order in which to scan them: the longest first, since targets of like length share a
  /// vector best. In a temporary file, that holds within each stretch that fits in its cache.
  std::span<const std::size_t> scan_order() const { return scan_order_; }

  const std::optional<Replicated<kernels::Code>>& resident() const { return resident_; }
  /// A circular target is resident twice in a row, so any range around it is contiguous.
  kernels::SequenceRange resident_range(std::size_t index, Range range) const {
    return {copies_ * starts_[index].letters + range.begin, range.size()};
  }
  Ambiguity resident_ambiguity(std::size_t index) const { return ambiguities_[index]; }

 private:
  /// The total length of the headers and of the letters of all earlier records.
  struct Start {
    std::uint64_t headers = 0;
    std::uint64_t letters = 0;
  };

  void read(const Setup& setup, SequenceSource& source);
  void make_resident_if_it_fits(const Setup& setup);
  void make_resident(const Setup& setup);
  void choose_scan_order();

  std::string origin_;
  std::size_t copies_;
  std::size_t max_length_ = 0;
  std::vector<Start> starts_{Start{}};
  std::vector<std::shared_ptr<const Sequence>> held_;
  std::optional<Spool> spool_;  // replaces `held_` for a large database
  std::vector<std::size_t> scan_order_;
  std::optional<Replicated<kernels::Code>> resident_;
  std::vector<Ambiguity> ambiguities_;
};

/// Builds the target arguments of one task. They refer to resident targets, and carry the codes of any others.
class TargetArguments {
 public:
  /// `database` is null if the targets belong to none.
  TargetArguments(const Encoding& encoding, const Targets* database) : encoding_(&encoding), database_(database) {}

  /// Returns where the task will find one frame of a part of a target, and encodes it unless it is resident. `target`
  /// may be null only for a resident one.
  kernels::SequenceRange locate(std::size_t index, const Sequence* target, Range range, Frame frame);
  /// Appends whole targets of a resident database.
  void add_resident(std::span<const std::size_t> indices);
  /// Appends a range that `locate` has returned to the task's targets.
  void add(kernels::SequenceRange range) { ranges_.push_back(range); }

  /// Makes room for a little more than `other` holds.
  void reserve_like(const TargetArguments& other) { codes_.reserve(other.codes_.size() + other.codes_.size() / 16); }

  Ambiguity ambiguity() const { return std::max(resident_ambiguity_, encoding_->ambiguity_of(codes_)); }

  std::size_t bytes() const { return codes_.size() + ranges_.size() * sizeof(kernels::SequenceRange); }

  // Each of these moves its data out, so it may be called only once.
  In<kernels::Code> take_codes();
  std::vector<kernels::SequenceRange> take_ranges() { return std::move(ranges_); }

 private:
  const Encoding* encoding_;
  const Targets* database_;
  Ambiguity resident_ambiguity_ = Ambiguity::none;
  std::vector<kernels::Code> codes_;
  std::vector<kernels::SequenceRange> ranges_;
};

}  // namespace yoke::align
