#pragma once

#include <list>

#include "runtime/distribution.hpp"
#include "runtime/folding.hpp"
#include "runtime/host_array.hpp"
#include "yoke/grid/detail/storage.hpp"

namespace yoke::dvmh {

/// Returns a number that no mapping has had before.
Index new_mapping_id();

/// An array with a mapping. It keeps the program's own storage, called the host's copy, consistent with the devices.
///
/// All ranks make the same calls, and so stay in the same state. Boxes start at 0.
class DistributedArray {
 public:
  using Storage = std::shared_ptr<grid::detail::ArrayStorage>;

  /// The host's copy starts as the current one. The devices get their parts when a loop first needs them.
  DistributedArray(std::string name, const HostArray& host, Alignment alignment, std::vector<Index> shadow_widths);

  /// Returns the array's directive and name, for messages.
  const std::string& name() const { return name_; }
  const HostArray& host() const { return host_; }
  const Alignment& alignment() const { return alignment_; }
  /// Returns a number that changes whenever the mapping does.
  Index id() const { return id_; }
  const Folding& folding() const { return folding_; }
  const std::vector<IndexBox>& owned() const { return owned_; }
  bool is_cut(std::size_t dimension) const { return is_cut_[dimension]; }
  /// Returns what a part owns, with its shadows.
  IndexBox held(std::size_t part) const;

  /// Moves the elements to a new alignment, or to the same one after its distribution has changed.
  void remap(Alignment alignment);

  /// Makes the host's copy of a box current.
  void fetch(const IndexBox& box);
  /// Notes that the host has assigned all of a box.
  void store(const IndexBox& box);
  /// Makes the host's copy current, and lets the host change it.
  void update();

  /// Returns the devices' copy, once that is current.
  const Storage& on_devices();
  /// Notes that a loop has written the devices' copy.
  void note_written();
  /// Renews the shadows, unless they are current.
  void renew_shadows();
  /// Returns a current copy of the box `wanted[part]` on each part.
  Storage remote_copy(const std::vector<grid::detail::Box4>& wanted);

  /// While this is positive, code that knows nothing of the mapping may use the host's copy at any time.
  unsigned exposures = 0;
  /// How many calls have announced that their callee maps the array.
  unsigned expected_calls = 0;
  /// While loops are being checked, these are the elements as of the last renewal that a directive asked for.
  std::vector<std::byte> last_renewed;

 private:
  struct RemoteCopy {
    std::vector<grid::detail::Box4> wanted;
    Storage storage;
    bool is_current = false;
  };

  Storage allocate() const;
  void note_device_change();
  /// Counts a transfer of a few elements. After enough of those, it fetches the whole array.
  void count_small_transfer();

  std::string name_;
  HostArray host_;
  std::vector<Index> shadow_widths_;
  Alignment alignment_;
  Index id_ = 0;
  std::vector<IndexBox> owned_;
  std::vector<bool> is_cut_;
  Folding folding_;

  Storage storage_;
  std::list<RemoteCopy> remote_copies_;  ///< The most recently used first.
  bool is_host_current_ = true;
  IndexBox changed_on_host_;  ///< It is empty unless the host's copy is current.
  bool are_shadows_current_ = false;
  Index small_transfers_ = 0;
};

}  // namespace yoke::dvmh
