#include "runtime/distributed_array.hpp"

#include <fmt/format.h>

#include <utility>

#include "runtime/process.hpp"

namespace yoke::dvmh {

using grid::detail::Box4;

Index new_mapping_id() {
  static Index last = 0;
  return ++last;
}

DistributedArray::DistributedArray(std::string name, const HostArray& host, Alignment alignment,
                                   std::vector<Index> shadow_widths)
    : name_(std::move(name)), host_(host), shadow_widths_(std::move(shadow_widths)) {
  host_.bounds = changed_on_host_ = host.from_zero();
  remap(std::move(alignment));
}

IndexBox DistributedArray::held(std::size_t part) const {
  IndexBox box = owned_[part];
  if (is_empty(box)) return box;
  for (std::size_t at = 0; at < box.size(); ++at)
    box[at] = {box[at].low - shadow_widths_[at], box[at].high + shadow_widths_[at]};
  return intersection(box, host_.bounds);
}

void DistributedArray::remap(Alignment alignment) {
  // The folding may change with the cuts, and a transfer between devices needs the same one on both sides.
  if (storage_ && host_.bounds.size() > grid::max_axes) update();
  if (changed_on_host_ == host_.bounds) storage_.reset();
  alignment_ = std::move(alignment);
  id_ = new_mapping_id();
  owned_ = alignment_.boxes_of(host_.bounds);
  is_cut_.assign(host_.bounds.size(), false);
  for (const IndexBox& box : owned_) {
    for (std::size_t at = 0; at < box.size() && !is_empty(box); ++at)
      is_cut_[at] = is_cut_[at] || box[at] != host_.bounds[at];
  }
  folding_ = Folding(host_.bounds, is_cut_);
  remote_copies_.clear();
  are_shadows_current_ = false;
  if (!storage_) return;
  const Storage old = std::exchange(storage_, allocate());
  grid::detail::assign(*storage_, *old);
}

DistributedArray::Storage DistributedArray::allocate() const {
  std::vector<Box4> boxes;
  for (const IndexBox& box : owned_) boxes.push_back(folding_.around(box));
  grid::detail::Shadows4 shadows{.corners = true};
  for (std::size_t at = 0; at < is_cut_.size(); ++at) {
    if (is_cut_[at])
      shadows.width[folding_.axis_of(at)] =
          std::min(shadow_widths_[at], host_.bounds[at].size()) * folding_.stride_of(at);
  }
  grid::detail::Element element = grid::detail::element_of<std::byte>;
  element.element_bytes = host_.element_bytes;
  try {
    return grid::detail::allocate(grid::detail::split_into(Process::get().machine, folding_.extents(), boxes), element,
                                  shadows);
  } catch (const OutOfMemory& error) {
    throw OutOfMemory(fmt::format("{}: {}", name_, error.what()));
  }
}

void DistributedArray::count_small_transfer() {
  // A small transfer takes as long as some 16 KiB of a large one. A very large array is never copied unasked.
  constexpr Index bytes_per_transfer = 16 << 10;
  constexpr Index largest_copied_bytes = Index{256} << 20;
  const Index bytes = std::ssize(host_.bytes());
  if (bytes <= largest_copied_bytes && ++small_transfers_ * bytes_per_transfer > bytes) fetch(host_.bounds);
}

void DistributedArray::fetch(const IndexBox& box) {
  if (is_host_current_) return;
  for (const Box4& piece : folding_.pieces_of(box)) grid::detail::read_into_whole(*storage_, piece, host_.data);
  is_host_current_ = box == host_.bounds;
  if (!is_host_current_) count_small_transfer();
}

void DistributedArray::store(const IndexBox& box) {
  is_host_current_ = is_host_current_ || box == host_.bounds;
  if (is_host_current_) {
    changed_on_host_ = hull(changed_on_host_, box);
    return;
  }
  for (const Box4& piece : folding_.pieces_of(box)) grid::detail::write_from_whole(*storage_, piece, host_.data);
  note_device_change();
  count_small_transfer();
}

void DistributedArray::update() {
  fetch(host_.bounds);
  changed_on_host_ = host_.bounds;
}

const DistributedArray::Storage& DistributedArray::on_devices() {
  if (!storage_) storage_ = allocate();
  if (is_empty(changed_on_host_)) return storage_;
  grid::detail::write_from_whole(*storage_, folding_.around(changed_on_host_), host_.data);
  changed_on_host_.assign(host_.bounds.size(), Range{});
  note_device_change();
  return storage_;
}

void DistributedArray::note_device_change() {
  are_shadows_current_ = false;
  for (RemoteCopy& copy : remote_copies_) copy.is_current = false;
}

void DistributedArray::note_written() {
  note_device_change();
  is_host_current_ = false;
  small_transfers_ = 0;
}

void DistributedArray::renew_shadows() {
  on_devices();
  if (std::exchange(are_shadows_current_, true)) return;
  grid::detail::begin_renewal(*storage_);
  grid::detail::end_renewal(*storage_);
}

DistributedArray::Storage DistributedArray::remote_copy(const std::vector<Box4>& wanted) {
  constexpr std::size_t max_kept_copies = 4;
  on_devices();
  const auto known = std::ranges::find(remote_copies_, wanted, &RemoteCopy::wanted);
  if (known != remote_copies_.end()) {
    remote_copies_.splice(remote_copies_.begin(), remote_copies_, known);
  } else {
    // The kept copies together are never larger than the array, beyond the one in use.
    Index kept = 0;
    std::size_t count = 0;
    std::erase_if(remote_copies_, [&](const RemoteCopy& copy) {
      for (const Box4& box : copy.wanted) kept += box.size();
      return ++count >= max_kept_copies || kept > size_of(host_.bounds);
    });
    remote_copies_.push_front({wanted, grid::detail::allocate_remote_copy(*storage_, wanted)});
  }
  RemoteCopy& copy = remote_copies_.front();
  if (!std::exchange(copy.is_current, true)) {
    grid::detail::begin_renewal(*copy.storage);
    grid::detail::end_renewal(*copy.storage);
  }
  return copy.storage;
}

}  // namespace yoke::dvmh
