#include "grid/transfer.hpp"

#include <map>

#include "core/backend.hpp"
#include "core/builtin_kernels.hpp"
#include "cuda/peer_copy.hpp"
#include "grid/storage.hpp"

namespace yoke::grid::detail {

Transfer::Transfer(const ArrayStorage& source, const ArrayStorage& destination, std::span<const Move> moves)
    : context_(source.split->machine.erased()) {
  std::map<std::pair<std::size_t, std::size_t>, std::vector<Move>> by_parts;
  for (const Move& move : moves) by_parts[{move.from, move.to}].push_back(move);
  for (const auto& [parts, between] : by_parts) routes_.push_back(plan_route(source, destination, between));
  // Routes to other parts come first, so that neighbours need not wait for a device's copies within itself.
  std::ranges::stable_sort(routes_, {}, [](const Route& route) { return route.from == route.to; });
}

void Transfer::Route::add_direct_write(yoke::detail::Call call, const Buffer<std::byte>& target) {
  // Two empty tasks on the destination's device stand for the write. The first waits for earlier users of the target,
  // and the second makes later users wait.
  const Step marker{to, yoke::detail::clear_failure_kernel(target).priority(1).erased()};
  sending.insert(sending.end(), {marker, {from, std::move(call)}, marker});
}

Transfer::Route Transfer::plan_route(const ArrayStorage& source, const ArrayStorage& destination,
                                     std::span<const Move> moves) const {
  Route route{moves[0].from, moves[0].to};
  const std::size_t element_bytes = source.element.element_bytes;
  Packing packing;
  for (const Move& move : moves) {
    const Subarray from{source.held[route.from], move.source};
    const Subarray to{destination.held[route.to], move.destination};
    const Subarray packed{move.source, move.source, packing.bytes};
    packing.out.push_back(copy_between(from, route.from == route.to ? to : packed, element_bytes));
    packing.in.push_back(copy_between(packed, to, element_bytes));
    packing.bytes += move.source.size() * element_bytes;
  }
  if (route.from == route.to) {
    route.sending = {{route.from, copy_call(packing.out, source.bytes_of(route.from), destination.bytes_of(route.to))}};
    return route;
  }

  const auto is_here = [this](std::size_t part) {
    return context_->is_local(part) && is_in_process(context_->device_of(part));
  };
  if (is_here(route.from) && is_here(route.to)) {
    const auto is_gpu = [this](std::size_t part) { return kind_of(context_->device_of(part)) == DeviceKind::cuda; };
    const Buffer<std::byte> from(source.bytes_of(route.from));
    const Buffer<std::byte> to(destination.bytes_of(route.to));
    if (is_gpu(route.from) && is_gpu(route.to) && plan_peer_copy(route, packing, from, to)) return route;
    if (!is_gpu(route.to) && is_contiguous(packing.out) && is_contiguous(packing.in)) {
      const Buffer<std::byte> target = to.slice(packing.in[0].to.offset, packing.bytes);
      const std::span<std::byte> memory =
          target.erased().handle->host_memory().subspan(target.erased().offset, packing.bytes);
      route.add_direct_write(pack_call(packing.out, from.erased(), std::make_shared<HostBuffer>(memory)), target);
      return route;
    }
  }
  route.host_buffer = std::make_shared<HostBuffer>(packing.bytes);
  if (context_->is_local(route.from))
    route.sending = {{route.from, pack_call(packing.out, source.bytes_of(route.from), route.host_buffer)}};
  if (context_->is_local(route.to))
    route.delivering = {{route.to, unpack_call(packing.in, route.host_buffer, destination.bytes_of(route.to))}};
  return route;
}

bool Transfer::plan_peer_copy(Route& route, const Packing& packing, const Buffer<std::byte>& source,
                              const Buffer<std::byte>& destination) const {
  // A route keeps its packing buffers, so they may take only a small share of what a device has free.
  const auto can_pack = [&](std::size_t part, std::span<const BoxCopy> boxes) {
    const DeviceStatus status = context_->device_of(part).status();
    return is_contiguous(boxes) || packing.bytes <= (status.memory_bytes - status.memory_used_bytes) / 64;
  };
  if (!can_pack(route.from, packing.out) || !can_pack(route.to, packing.in)) return false;
  const Buffer<std::byte> from = is_contiguous(packing.out)
                                     ? source.slice(packing.out[0].from.offset, packing.bytes)
                                     : context_->device_of(route.from).allocate<std::byte>(packing.bytes);
  const Buffer<std::byte> to = is_contiguous(packing.in)
                                   ? destination.slice(packing.in[0].to.offset, packing.bytes)
                                   : context_->device_of(route.to).allocate<std::byte>(packing.bytes);
  if (!is_contiguous(packing.out))
    route.sending = {{route.from, copy_call(packing.out, source.erased(), from.erased())}};
  route.add_direct_write(cuda::peer_copy_call(from.erased(), to.erased()), to);
  if (!is_contiguous(packing.in))
    route.delivering = {{route.to, copy_call(packing.in, to.erased(), destination.erased())}};
  return true;
}

void Transfer::submit(Route& route, const std::vector<Step>& steps) const {
  for (auto [part, call] : steps) {
    if (route.last_use) call.after.push_back(route.last_use->erased());
    const Event event = context_->submit(context_->device_of(part), std::move(call));
    if (route.from != route.to) route.last_use = event;
  }
}

void Transfer::post_send(Route& route) const {
  if (context_->is_local(route.to)) return;
  route.last_use->wait();
  route.message = context_->world->send(context_->rank_of[route.to], context_->tag(route.from, route.to),
                                        route.host_buffer->bytes(), route.host_buffer);
}

void Transfer::deliver(Route& route) const {
  if (route.message) std::exchange(route.message, nullptr)->wait();
  submit(route, route.delivering);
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
    if (context_->is_local(route.from)) submit(route, route.sending);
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
    submit(route, route.sending);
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
