#include "grid/transfer.hpp"

#include <map>

#include "core/backend.hpp"
#include "core/builtin_kernels.hpp"
#include "grid/storage.hpp"

namespace yoke::grid::detail {

Transfer::Transfer(const ArrayStorage& source, const ArrayStorage& destination, std::span<const Move> moves)
    : context_(source.split->machine.erased()) {
  std::map<std::pair<std::size_t, std::size_t>, std::vector<Move>> by_parts;
  for (const Move& move : moves) by_parts[{move.from, move.to}].push_back(move);
  for (const auto& [parts, between] : by_parts) routes_.push_back(plan_route(source, destination, between));
  // Routes to other parts come first, so that neighbours need not wait for a device's copies within itself.
  std::ranges::stable_sort(routes_, {}, [](const Route& route) { return route.host_buffer == nullptr; });
}

Transfer::Route Transfer::plan_route(const ArrayStorage& source, const ArrayStorage& destination,
                                     std::span<const Move> moves) const {
  Route route{moves[0].from, moves[0].to};
  const std::size_t element_bytes = source.element.element_bytes;
  std::vector<BoxCopy> out;
  std::vector<BoxCopy> in;
  std::size_t bytes = 0;
  for (const Move& move : moves) {
    const Subarray from{source.held[route.from], move.source};
    const Subarray to{destination.held[route.to], move.destination};
    const Subarray packed{move.source, move.source, bytes};
    out.push_back(copy_between(from, route.from == route.to ? to : packed, element_bytes));
    in.push_back(copy_between(packed, to, element_bytes));
    bytes += move.source.size() * element_bytes;
  }
  if (route.from == route.to) {
    route.outgoing = copy_call(std::move(out), source.bytes_of(route.from), destination.bytes_of(route.to));
    return route;
  }
  route.is_direct = is_contiguous(out) && is_contiguous(in) && context_->is_local(route.from) &&
                    context_->is_local(route.to) && is_in_process(context_->device_of(route.from)) &&
                    !destination.bytes_of(route.to).handle->host_memory().empty();
  if (route.is_direct) {
    const Buffer<std::byte> target = Buffer<std::byte>(destination.bytes_of(route.to)).slice(in[0].to.offset, bytes);
    route.host_buffer =
        std::make_shared<HostBuffer>(target.erased().handle->host_memory().subspan(target.erased().offset, bytes));
    route.outgoing = pack_call(std::move(out), source.bytes_of(route.from), route.host_buffer);
    route.incoming = yoke::detail::clear_failure_kernel(target).priority(1).erased();
    return route;
  }
  route.host_buffer = std::make_shared<HostBuffer>(bytes);
  if (context_->is_local(route.from))
    route.outgoing = pack_call(std::move(out), source.bytes_of(route.from), route.host_buffer);
  if (context_->is_local(route.to))
    route.incoming = unpack_call(std::move(in), route.host_buffer, destination.bytes_of(route.to));
  return route;
}

void Transfer::submit(Route& route, std::size_t part, yoke::detail::Call call) const {
  if (route.last_use) call.after.push_back(route.last_use->erased());
  const Event event = context_->submit(context_->device_of(part), std::move(call));
  if (route.host_buffer) route.last_use = event;
}

void Transfer::submit_outgoing(Route& route) const {
  // A direct route writes the destination without its device knowing, so two empty tasks there stand for the write.
  // The first waits for earlier users of the destination, and the second makes later users wait.
  if (route.is_direct) submit(route, route.to, route.incoming);
  submit(route, route.from, route.outgoing);
  if (route.is_direct) submit(route, route.to, route.incoming);
}

void Transfer::post_send(Route& route) const {
  if (context_->is_local(route.to)) return;
  route.last_use->wait();
  route.message = context_->world->send(context_->rank_of[route.to], context_->tag(route.from, route.to),
                                        route.host_buffer->bytes(), route.host_buffer);
}

void Transfer::deliver(Route& route) const {
  if (!route.host_buffer || route.is_direct) return;
  if (route.message) std::exchange(route.message, nullptr)->wait();
  submit(route, route.to, route.incoming);
}

void Transfer::post_receives() {
  for (Route& route : routes_) {
    if (context_->is_local(route.from)) continue;
    if (route.last_use) route.last_use->wait();
    route.message = context_->world->receive(context_->rank_of[route.from], context_->tag(route.from, route.to),
                                             route.host_buffer->bytes(), route.host_buffer);
  }
}

void Transfer::begin() {
  post_receives();
  for (Route& route : routes_) {
    if (context_->is_local(route.from)) submit_outgoing(route);
  }
  for (Route& route : routes_) post_send(route);
}

void Transfer::end() {
  for (Route& route : routes_) {
    if (context_->is_local(route.to)) deliver(route);
  }
  wait_until_sent();
}

void Transfer::send_from(std::size_t part) {
  for (Route& route : routes_) {
    if (route.from != part) continue;
    submit_outgoing(route);
    post_send(route);
  }
}

void Transfer::deliver_to(std::size_t part) {
  for (Route& route : routes_) {
    if (route.to == part) deliver(route);
  }
}

void Transfer::wait_until_sent() {
  for (Route& route : routes_) {
    if (route.message) std::exchange(route.message, nullptr)->wait();
  }
}

}  // namespace yoke::grid::detail
