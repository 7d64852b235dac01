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
/// process, contiguous data for a CPU device is written directly to its destination.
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
  /// All moves from one part to another, with the tasks that pack (`outgoing`) and unpack (`incoming`) them.
  struct Route {
    std::size_t from;
    std::size_t to;
    std::shared_ptr<HostBuffer> host_buffer;  ///< Null within one device, where `outgoing` does the whole copy.
    yoke::detail::Call outgoing;
    yoke::detail::Call incoming;
    /// If set, `host_buffer` is the destination's own memory, and `incoming` only marks that memory as written.
    bool is_direct = false;
    std::optional<Event> last_use;  ///< The latest task that uses `host_buffer`.
    std::unique_ptr<wire::MpiMessage> message;
  };

  Route plan_route(const ArrayStorage& source, const ArrayStorage& destination, std::span<const Move> moves) const;
  void submit(Route& route, std::size_t part, yoke::detail::Call call) const;
  void submit_outgoing(Route& route) const;
  void post_send(Route& route) const;
  void deliver(Route& route) const;

  std::shared_ptr<GridContext> context_;
  std::vector<Route> routes_;
};

}  // namespace yoke::grid::detail
