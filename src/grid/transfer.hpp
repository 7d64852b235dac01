#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "grid/copy_kernels.hpp"
#include "grid/moves.hpp"

namespace yoke::grid::detail {

/// Copies the boxes of a list of moves, and can be run repeatedly. Shadow renewals, assignments and pipelines use it.
///
/// All moves between two parts share one buffer on the host. The source's device packs that buffer, MPI sends it if the
/// ranks differ, and the destination's device unpacks it. The calling thread waits only where MPI requires it. Within a
/// process, contiguous data for a CPU device is written directly to its destination, and two GPUs use a peer copy.
class Transfer {
 public:
  Transfer(const ArrayStorage& source, const ArrayStorage& destination, std::span<const Move> moves);

  /// Starts all moves.
  void begin();
  /// Waits for the messages, and submits the tasks that unpack them.
  void end();

  // A pipeline calls the same steps separately, part by part, starting with `post_receives`.

  void post_receives();
  void send_from(std::size_t part);
  void deliver_to(std::size_t part);
  void wait_until_sent();

 private:
  struct Step {
    std::size_t part;
    yoke::detail::Call call;
  };
  /// All moves from one part to another. Each of its tasks waits for the one before.
  struct Route {
    /// Adds a task of the source's device that writes `target` without the knowledge of the destination's device.
    void add_direct_write(yoke::detail::Call call, const Buffer<std::byte>& target);

    std::size_t from;
    std::size_t to;
    std::vector<Step> sending;
    std::vector<Step> delivering;
    std::shared_ptr<HostBuffer> host_buffer;  ///< Set if the data waits on the host between those two.
    std::optional<Event> last_use;
    std::unique_ptr<wire::MpiMessage> message;
  };
  /// The copies that gather a route's boxes into consecutive bytes, and those that scatter them again.
  struct Packing {
    std::vector<BoxCopy> out;
    std::vector<BoxCopy> in;
    std::size_t bytes = 0;
  };

  Route plan_route(const ArrayStorage& source, const ArrayStorage& destination, std::span<const Move> moves) const;
  /// Plans a route between two GPUs. Returns false if they cannot spare the memory to pack it.
  bool plan_peer_copy(Route& route, const Packing& packing, const Buffer<std::byte>& source,
                      const Buffer<std::byte>& destination) const;
  void submit(Route& route, const std::vector<Step>& steps) const;
  void post_send(Route& route) const;
  void deliver(Route& route) const;

  std::shared_ptr<GridContext> context_;
  std::vector<Route> routes_;
};

}  // namespace yoke::grid::detail
