#include "pool/pool_backend_base.hpp"

#include <utility>

namespace yoke::pool {

PoolBackendBase::PoolBackendBase(std::span<const Pool::Member> members) {
  for (const Pool::Member& member : members) devices_.push_back(member.device);
}

std::shared_ptr<detail::BufferHandle> PoolBackendBase::replicate(std::shared_ptr<Replicas> replicas,
                                                                 const Replicas::NextPiece& next_piece) {
  copy_to_devices(replicas, next_piece);
  return std::make_shared<ReplicatedHandle>(shared_from_this(), std::move(replicas));
}

std::shared_ptr<detail::BufferHandle> PoolBackendBase::allocate(std::size_t bytes,
                                                                std::span<const std::byte> contents) {
  return replicate(std::make_shared<Replicas>(bytes, 1, ""), pieces_of(contents));
}

std::shared_ptr<detail::StreamHandle> PoolBackendBase::open_stream() {
  throw InvalidOperation("a pool has no streams; order its tasks with `after`");
}

bool PoolBackendBase::publish(std::string_view /*name*/, const detail::DeviceBytes& /*bytes*/,
                              const detail::Parameter& /*element*/) {
  throw InvalidOperation("a pool publishes data only as it replicates it");
}

std::optional<detail::DeviceBytes> PoolBackendBase::find(std::string_view /*name*/,
                                                         const detail::Parameter& /*element*/) {
  throw InvalidOperation("a pool finds published data only as it replicates it");
}

}  // namespace yoke::pool
