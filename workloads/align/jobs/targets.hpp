#pragma once

#include <functional>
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
  std::shared_ptr<const Sequence> at(std::size_t index) const;
  std::span<const std::size_t> longest_first() const { return longest_first_; }

  const std::optional<Replicated<kernels::Code>>& resident() const { return resident_; }
  kernels::SequenceRange resident_range(std::size_t index) const { return {starts_[index].letters, length(index)}; }

 private:
  /// The total length of the names and of the letters of all earlier records.
  struct Start {
    std::uint64_t names = 0;
    std::uint64_t letters = 0;
  };

  void make_resident(const Setup& setup);

  std::vector<Start> starts_{Start{}};
  std::vector<std::shared_ptr<const Sequence>> held_;
  std::optional<Spool> spool_;  // replaces `held_` for a large database
  std::vector<std::size_t> longest_first_;
  std::optional<Replicated<kernels::Code>> resident_;
};

/// Builds the target arguments of one task. They refer to resident targets, and carry the codes of any others.
class TargetArguments {
 public:
  /// Returns the argument with the targets' codes for the device that has this index in the pool.
  using CodesOn = std::function<In<kernels::Code>(std::size_t member)>;

  /// `database` is null if the targets belong to none.
  TargetArguments(const Encoding& encoding, const Targets* database) : encoding_(&encoding), database_(database) {}

  void add(std::size_t index) { add(index, nullptr); }
  /// Adds a target. If the caller passes it as `target`, it need not be fetched from the database.
  void add(std::size_t index, const Sequence* target);
  void repeat_last() { ranges_.push_back(ranges_.back()); }

  std::size_t bytes() const { return codes_.size() + ranges_.size() * sizeof(kernels::SequenceRange); }

  // Each of these moves its data out, so it may be called only once.
  CodesOn take_codes();
  std::vector<kernels::SequenceRange> take_ranges() { return std::move(ranges_); }

 private:
  const Encoding* encoding_;
  const Targets* database_;
  std::vector<kernels::Code> codes_;
  std::vector<kernels::SequenceRange> ranges_;
};

}  // namespace yoke::align
