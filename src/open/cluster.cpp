// Implements `Cluster`. Under an MPI launcher, every rank opens its own devices. The other ranks then serve theirs to
// rank 0, the host, which puts them all in one pool.

#include "yoke/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "core/affinity.hpp"
#include "core/failure.hpp"
#include "open/rank_devices.hpp"
#include "remote/client/client.hpp"
#include "remote/client/remote_device.hpp"
#include "remote/server/session_manager.hpp"
#include "wire/mpi.hpp"

namespace yoke {
namespace {

using GatherScope = wire::MpiWorld::GatherScope;

/// The number of devices that a rank has opened, or why it could not. Each rank sends this to all the others.
struct OpenResult {
  std::vector<unsigned> encode() const {
    std::vector<unsigned> words{devices};
    if (!failure) return words;
    words.push_back(static_cast<unsigned>(failure->code));
    words.insert(words.end(), failure->message.begin(), failure->message.end());
    return words;
  }
  static OpenResult decode(const std::vector<unsigned>& words) {
    if (words.size() == 1) return {words[0]};
    return {words[0], detail::make_failure(static_cast<ErrorCode>(words[1]), {words.begin() + 2, words.end()})};
  }

  unsigned devices = 0;
  detail::FailurePtr failure;
};

}  // namespace

/// The state of a cluster that has several MPI ranks.
struct Cluster::Ranks {
  Ranks() = default;
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks() {
    for (const std::shared_ptr<remote::RemoteDevice>& device : remote_devices) device->close();
    if (!results_exchanged)
      exchange_results({.failure = detail::make_failure(ErrorCode::io, "it has left without opening its devices")});
    // If linking failed, other ranks may be waiting for this one, and `MPI_Finalize` would wait for them. Skip it, and
    // let the launcher kill them.
    if (linking) std::ignore = world.release();
  }

  /// Exchanges every rank's result, and returns why the job cannot start, or null. Either all ranks get a failure or
  /// none does. Each must call this exactly once, even after an error, or the others would wait forever.
  detail::FailurePtr exchange_results(const OpenResult& own) {
    results_exchanged = true;
    const std::vector<std::vector<unsigned>> all = world->gather(GatherScope::all, own.encode()).lists;
    for (std::size_t rank = 0; rank < all.size(); ++rank) {
      if (const detail::FailurePtr failure = OpenResult::decode(all[rank]).failure) {
        return rank == 0 ? failure
                         : detail::make_failure(failure->code, fmt::format("rank {}: {}", rank, failure->message));
      }
    }
    if (std::ranges::count(all, all.front()) == std::ssize(all)) return nullptr;
    return detail::make_failure(ErrorCode::invalid_argument, "every rank must be given the same number of devices");
  }

  /// Serves this rank's devices to the host, and returns when the host has closed them all.
  void serve_host(const std::vector<Pool::Member>& own) const {
    std::vector<Device> devices;
    std::ranges::transform(own, std::back_inserter(devices), &Pool::Member::device);
    remote::SessionManager manager(devices, {});
    for (unsigned index = 0; index < devices.size(); ++index) manager.accept(world->link_to(0, index), "rank 0", false);
    manager.wait_until_empty(detail::Clock::time_point::max());
  }

  /// Appends the other ranks' devices to `members`. All ranks have the same specs, so their devices match `own`.
  void connect_to_ranks(const std::vector<Pool::Member>& own, DeviceOptions options,
                        std::vector<Pool::Member>& members) {
    options.patience = remote::Client::endless_patience;
    for (unsigned rank = 1; rank < world->size(); ++rank) {
      for (unsigned index = 0; index < own.size(); ++index) {
        std::string name = own.size() == 1 ? fmt::format("rank {}", rank) : fmt::format("rank {}#{}", rank, index);
        remote_devices.push_back(
            remote::RemoteDevice::open(std::move(name), world->link_to(rank, index), index, options));
        members.push_back({Device(remote_devices.back()), own[index].weight});
      }
    }
  }

  std::unique_ptr<wire::MpiWorld> world = wire::join_mpi_world();
  opening::CoreMasks masks = world->gather(GatherScope::this_machine, detail::allowed_cores());
  std::vector<std::shared_ptr<remote::RemoteDevice>> remote_devices;
  bool results_exchanged = false;
  bool linking = false;
};

Cluster::Cluster() : ranks_(wire::launched_by_mpi() ? std::make_unique<Ranks>() : nullptr) {}

Cluster::~Cluster() = default;

bool Cluster::is_host() const { return !ranks_ || ranks_->world->rank() == 0; }

std::optional<Pool> Cluster::open(std::span<const std::string> specs, const DeviceOptions& options) {
  if (!ranks_) return open_pool(specs, options);
  if (ranks_->results_exchanged) throw InvalidOperation("a cluster can be opened only once");
  opening::RankDevices devices;
  auto& [own, contents] = devices;
  OpenResult result;
  try {
    devices = opening::open_rank_devices(specs, options, {ranks_->masks, is_host(), opening::Pinning::to_own_cores});
    result.devices = static_cast<unsigned>(own.size());
  } catch (const Error& error) {
    result.failure = detail::make_failure(error.code(), error.what());
  }
  if (const detail::FailurePtr failure = ranks_->exchange_results(result)) {
    if (is_host()) detail::raise(*failure);
    return std::nullopt;
  }

  std::vector<Pool::Member> members = own;
  ranks_->linking = true;
  is_host() ? ranks_->connect_to_ranks(own, options, members) : ranks_->serve_host(own);
  ranks_->linking = false;
  contents.members.insert(contents.members.begin(), members.begin(), members.end());
  return is_host() ? std::optional(Pool(contents)) : std::nullopt;
}

}  // namespace yoke
