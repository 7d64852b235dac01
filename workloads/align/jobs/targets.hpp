#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "jobs/setup.hpp"
#include "jobs/spool.hpp"

namespace yoke::align {

/// A database's sequences: on the host, in memory or spooled, and on the devices too if they fit.
class Targets {
 public:
  Targets(const Setup& setup, SequenceSource& source);

  std::size_t size() const { return starts_.size() - 1; }
  std::size_t residues() const { return starts_.back().letters; }
  std::size_t length(std::size_t index) const { return starts_[index + 1].letters - starts_[index].letters; }
  std::shared_ptr<const Sequence> at(std::size_t index) const;
  std::span<const std::size_t> longest_first() const { return longest_first_; }

  const std::optional<Replicated<kernels::Code>>& resident() const { return resident_; }
  kernels::Stretch resident_stretch(std::size_t index) const { return {starts_[index].letters, length(index)}; }

 private:
  /// How much all earlier records come to.
  struct Start {
    std::uint64_t names = 0;
    std::uint64_t letters = 0;
  };

  void make_resident(const Setup& setup);

  std::vector<Start> starts_{Start{}};
  std::vector<std::shared_ptr<const Sequence>> held_;
  std::optional<Spool> spool_;  // in place of `held_`
  std::vector<std::size_t> longest_first_;
  std::optional<Replicated<kernels::Code>> resident_;
};

/// One task's target arguments. Resident targets are pointed at; others travel with the task.
class TargetArguments {
 public:
  /// For the device of this index in the pool.
  using CodesOn = std::function<In<kernels::Code>(std::size_t member)>;

  /// `database` is null if the targets belong to none.
  TargetArguments(const Encoding& encoding, const Targets* database) : encoding_(&encoding), database_(database) {}

  void add(std::size_t index) { add(index, nullptr); }
  /// `target` saves fetching it.
  void add(std::size_t index, const Sequence* target);
  void repeat_last() { stretches_.push_back(stretches_.back()); }

  std::size_t bytes() const { return codes_.size() + stretches_.size() * sizeof(kernels::Stretch); }

  // Each of these can be taken once.
  CodesOn take_codes();
  std::vector<kernels::Stretch> take_stretches() { return std::move(stretches_); }

 private:
  const Encoding* encoding_;
  const Targets* database_;
  std::vector<kernels::Code> codes_;
  std::vector<kernels::Stretch> stretches_;
};

}  // namespace yoke::align
