#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "grid/copy_kernels.hpp"
#include "grid/moves.hpp"

namespace yoke::grid::detail {

/// Carries out a list of moves, as often as wanted. Shadows, assignments and pipelines all use it.
///
/// The moves between two parts share one parcel on the host. The source's device packs it, MPI carries it if the ranks
/// differ, and the destination's device unpacks it. The host waits only where MPI needs it to. Within a process,
/// whole planes for a CPU device go straight to their place.
class Transfer {
 public:
  Transfer(const ArrayStorage& source, const ArrayStorage& destination, std::span<const Move> moves);

  void begin();
  void end();

  // The same in steps, for parts that depend on each other.

  void post_receives();
  void send_from(std::size_t part);
  void deliver_to(std::size_t part);
  void wait_until_sent();

 private:
  struct Route {
    std::size_t from;
    std::size_t to;
    std::shared_ptr<HostBuffer> host_buffer;  ///< Null within one device, where `outgoing` does all.
    yoke::detail::Call outgoing;
    yoke::detail::Call incoming;
    bool is_direct = false;         ///< The parcel is the destination itself, and `incoming` only counts as writing it.
    std::optional<Event> last_use;  ///< Of the parcel.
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
