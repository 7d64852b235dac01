// Implements `Pool::replicate`, which copies read-only data to every device of a pool, one piece at a time.

#include <fmt/format.h>

#include <algorithm>

#include "core/builtin_kernels.hpp"
#include "core/saturating.hpp"
#include "yoke/pool.hpp"

namespace yoke {
namespace {

/// One device's copy of the data.
struct Replica {
  void await_write() const {
    if (write) write->wait();
  }

  /// Uses the device's published buffer of this name and size, if there is one. Returns whether there is.
  bool adopt_published(std::string_view name, std::size_t bytes) {
    const std::optional<Buffer<std::byte>> found = name.empty() ? std::nullopt : device.find<std::byte>(name);
    if (!found || found->size() != bytes) return false;
    buffer = found;
    return true;
  }

  Device device;
  std::optional<Buffer<std::byte>> buffer = Buffer<std::byte>();  ///< Empty once the device is lost.
  bool needs_data = true;
  std::optional<Event> write;
};

/// Calls `step` on each replica that needs data. It drops the replica of a lost device, and throws if none is left.
template <class Step>
void for_each_unfilled(std::vector<Replica>& replicas, const Step& step) {
  for (Replica& replica : replicas) {
    try {
      if (replica.needs_data) step(replica);
    } catch (const DeviceLost&) {
      replica.buffer.reset();
      replica.needs_data = false;
      if (std::ranges::none_of(replicas, [](const Replica& any) { return any.buffer.has_value(); })) throw;
    }
  }
}

}  // namespace

std::vector<std::optional<Buffer<std::byte>>> Pool::replicate_bytes(
    std::size_t size, std::size_t element_bytes, const std::function<detail::HostBytes()>& next_piece,
    std::string_view name) const {
  const std::size_t bytes = detail::saturating_multiply(size, element_bytes);
  std::vector<Replica> replicas;
  for (const Device& device : devices_) replicas.push_back({device});
  for_each_unfilled(replicas, [&](Replica& replica) {
    replica.needs_data = !replica.adopt_published(name, bytes);
    if (replica.needs_data) replica.buffer = replica.device.allocate<std::byte>(bytes);
  });

  for (std::size_t offset = 0; offset < bytes && std::ranges::any_of(replicas, &Replica::needs_data);) {
    const detail::HostBytes piece = next_piece();
    if (piece.bytes.empty() || piece.bytes.size() > bytes - offset) {
      throw InvalidArgument(fmt::format("a piece of {} elements came when {} were missing",
                                        piece.bytes.size() / element_bytes, (bytes - offset) / element_bytes));
    }
    for_each_unfilled(replicas, [&](Replica& replica) {
      replica.await_write();
      replica.write = replica.device.submit(
          Task<void>({.signature = {detail::copy_kernel.name, decltype(detail::copy_kernel)::parameters},
                      .arguments = {piece, replica.buffer->slice(offset, piece.bytes.size()).erased()}}));
    });
    offset += piece.bytes.size();
  }
  for_each_unfilled(replicas, [&](Replica& replica) {
    replica.await_write();
    // If another client published the name first, use its copy and drop ours.
    if (!name.empty() && !replica.device.publish(name, *replica.buffer)) replica.adopt_published(name, bytes);
  });

  std::vector<std::optional<Buffer<std::byte>>> copies(replicas.size());
  std::ranges::transform(replicas, copies.begin(), &Replica::buffer);
  return copies;
}

}  // namespace yoke
