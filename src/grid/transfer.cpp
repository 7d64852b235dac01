#include "grid/transfer.hpp"

#include <map>

#include "core/backend.hpp"
#include "core/builtin_kernels.hpp"
#include "grid/storage.hpp"

namespace yoke::grid::detail {

Transfer::Transfer(const Storage& source, const Storage& destination, std::span<const Move> moves)
    : site_(source.split->machine.erased()) {
  std::map<std::pair<std::size_t, std::size_t>, std::vector<Move>> by_parts;
  for (const Move& move : moves) by_parts[{move.from, move.to}].push_back(move);
  for (const auto& [parts, between] : by_parts) routes_.push_back(plan(source, destination, between));
  // Neighbours get their parcels before a device turns to its own shadows.
  std::ranges::stable_sort(routes_, {}, [](const Route& route) { return route.parcel == nullptr; });
}

Transfer::Route Transfer::plan(const Storage& source, const Storage& destination, std::span<const Move> moves) const {
  Route route{moves[0].from, moves[0].to};
  const std::size_t element_bytes = source.element.element_bytes;
  std::vector<BoxCopy> out;
  std::vector<BoxCopy> in;
  std::size_t bytes = 0;
  for (const Move& move : moves) {
    const Window from{source.held[route.from], move.source};
    const Window to{destination.held[route.to], move.destination};
    const Window packed{move.source, move.source, bytes};
    out.push_back(copy_between(from, route.from == route.to ? to : packed, element_bytes));
    in.push_back(copy_between(packed, to, element_bytes));
    bytes += move.source.size() * element_bytes;
  }
  if (route.from == route.to) {
    route.outgoing = copy_call(std::move(out), source.bytes_of(route.from), destination.bytes_of(route.to));
    return route;
  }
  route.is_direct = is_one_run(out) && is_one_run(in) && site_->is_local(route.from) && site_->is_local(route.to) &&
                    is_in_process(site_->device_of(route.from)) &&
                    !destination.bytes_of(route.to).handle->host_memory().empty();
  if (route.is_direct) {
    const Buffer<std::byte> place = Buffer<std::byte>(destination.bytes_of(route.to)).slice(in[0].to.offset, bytes);
    route.parcel = std::make_shared<Parcel>(place.erased().handle->host_memory().subspan(place.erased().offset, bytes));
    route.outgoing = pack_call(std::move(out), source.bytes_of(route.from), route.parcel);
    route.incoming = yoke::detail::clear_failure_kernel(place).priority(1).erased();
    return route;
  }
  route.parcel = std::make_shared<Parcel>(bytes);
  if (site_->is_local(route.from))
    route.outgoing = pack_call(std::move(out), source.bytes_of(route.from), route.parcel);
  if (site_->is_local(route.to))
    route.incoming = unpack_call(std::move(in), route.parcel, destination.bytes_of(route.to));
  return route;
}

void Transfer::submit(Route& route, std::size_t part, yoke::detail::Call call) const {
  if (route.last_use) call.after.push_back(route.last_use->erased());
  const Event event = site_->submit(site_->device_of(part), std::move(call));
  if (route.parcel) route.last_use = event;
}

void Transfer::send(Route& route) const {
  // The first mark waits for those who use the destination, and the second keeps later ones waiting.
  if (route.is_direct) submit(route, route.to, route.incoming);
  submit(route, route.from, route.outgoing);
  if (route.is_direct) submit(route, route.to, route.incoming);
}

void Transfer::post(Route& route) const {
  if (site_->is_local(route.to)) return;
  route.last_use->wait();
  route.message = site_->world->send(site_->rank_of[route.to], site_->tag(route.from, route.to), route.parcel->bytes(),
                                     route.parcel);
}

void Transfer::deliver(Route& route) const {
  if (!route.parcel || route.is_direct) return;
  if (route.message) std::exchange(route.message, nullptr)->wait();
  submit(route, route.to, route.incoming);
}

void Transfer::expect() {
  for (Route& route : routes_) {
    if (site_->is_local(route.from)) continue;
    if (route.last_use) route.last_use->wait();
    route.message = site_->world->receive(site_->rank_of[route.from], site_->tag(route.from, route.to),
                                          route.parcel->bytes(), route.parcel);
  }
}

void Transfer::begin() {
  expect();
  for (Route& route : routes_) {
    if (site_->is_local(route.from)) send(route);
  }
  for (Route& route : routes_) post(route);
}

void Transfer::end() {
  for (Route& route : routes_) {
    if (site_->is_local(route.to)) deliver(route);
  }
  wait_until_sent();
}

void Transfer::send_from(std::size_t part) {
  for (Route& route : routes_) {
    if (route.from != part) continue;
    send(route);
    post(route);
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
