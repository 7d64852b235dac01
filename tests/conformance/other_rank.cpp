#include "conformance/other_rank.hpp"

#include <list>

#include "remote/client/remote_device.hpp"
#include "remote/server/session_manager.hpp"
#include "support/test_kernels.hpp"

namespace yoke::testing {
namespace {

/// The message by which rank 0 asks for a device.
struct DeviceRequest {
  unsigned threads = 0;
  std::size_t memory_bytes = 0;
};

OtherRank* other_rank = nullptr;

}  // namespace

OtherRank::OtherRank() { other_rank = this; }

OtherRank::~OtherRank() { requests_->shut_down(); }

void OtherRank::serve_requests() try {
  std::list<remote::SessionManager> managers;
  for (DeviceRequest request;; requests_->wait(false, detail::Clock::time_point::max())) {
    if (requests_->read(std::as_writable_bytes(std::span(&request, 1))) == 0) continue;
    managers.remove_if([](remote::SessionManager& manager) { return manager.wait_until_empty(detail::Clock::now()); });
    const std::array devices{open("cpu", {test_kernels::all(), request.threads, request.memory_bytes})};
    managers.emplace_back(devices, ServerOptions{}).accept(world_->link_to(0, ++channels_), "rank 0", false);
  }
} catch (const wire::HangUp&) {
  // Rank 0 has finished the tests.
}

Device OtherRank::open_device(const DeviceOptions& options) {
  const DeviceRequest request{options.threads, options.memory_bytes};
  other_rank->requests_->write(std::as_bytes(std::span(&request, 1)));
  return Device(
      remote::RemoteDevice::open("rank 1", other_rank->world_->link_to(1, ++other_rank->channels_), 0, options));
}

}  // namespace yoke::testing
