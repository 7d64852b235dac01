#include "yoke/queue.hpp"

#include <fmt/format.h>

#include "core/backend.hpp"
#include "core/builtin_kernels.hpp"
#include "core/event_state.hpp"

namespace yoke {

using detail::Call;
using detail::DeviceBytes;
using detail::Submission;

namespace {

/// Returns why the buffer cannot be passed for this parameter, as the end of a sentence, or null if it can.
const char* problem_with(const DeviceBytes& buffer, const detail::Parameter& parameter, const detail::Backend& device) {
  if (!buffer.handle) return "that refers to nothing";
  buffer.handle->owner()->fork_guard.check();
  if (buffer.handle->owner().get() != &device) return "of another device; copy it here, or replicate it for a pool";
  if (parameter.role != detail::Role::in && buffer.handle->read_only)
    return "that is published or replicated, and so read-only";
  return nullptr;
}

}  // namespace

const std::shared_ptr<detail::Backend>& Queue::backend() const {
  if (!backend_) throw InvalidOperation("this device or stream has been moved from");
  backend_->fork_guard.check();
  return backend_;
}

std::shared_ptr<detail::EventState> Queue::enqueue_call(Call&& call, Submission how) const {
  detail::Backend& device = *backend();
  if (call.arguments.size() + (call.result ? 1 : 0) != call.signature.parameters.size()) {
    throw InvalidOperation(fmt::format("{}: this task has been moved from", call.signature.name));
  }
  for (std::size_t index = 0; index < call.arguments.size(); ++index) {
    const auto* buffer = std::get_if<DeviceBytes>(&call.arguments[index]);
    if (const char* problem = buffer ? problem_with(*buffer, call.signature.parameters[index], device) : nullptr) {
      throw InvalidArgument(fmt::format("{}: argument {} is a buffer {}", call.signature.name, index + 1, problem));
    }
  }
  for (const std::shared_ptr<detail::EventState>& event : call.after) Event(event).ready();  // throws if unusable
  if (how == Submission::run_here_if_idle) detail::NonBlockingScope::check_may_block("`run`");
  return device.submit(std::move(call), stream_, how);
}

Event Queue::copy_bytes(detail::Argument source, const DeviceBytes& destination) const {
  Call call{.signature = {detail::copy_kernel.name, decltype(detail::copy_kernel)::parameters}};
  const auto* resident = std::get_if<DeviceBytes>(&source);
  if (resident && resident->handle && resident->handle->owner() != backend()) {
    // A copy between devices goes through the host. The staging vector gets its final size here, so its address is
    // known before the download fills it.
    auto staging = std::make_shared<detail::VectorStorage<std::vector<std::byte>>>();
    const std::span<const std::byte> staged = staging->resize(resident->size);
    Call fetch = download_call(*resident);
    fetch.result = staging;
    call.after.push_back(
        Queue(resident->handle->owner(), nullptr).enqueue_call(std::move(fetch), Submission::block_if_full));
    source = detail::HostBytes{std::move(staging), staged};
  }
  call.arguments = {std::move(source), destination};
  return submit(Task<void>(std::move(call)));
}

Call Queue::download_call(const DeviceBytes& source) {
  return detail::download_kernel(Buffer<std::byte>(source)).erased();
}

Call Queue::clear_failure_call(const DeviceBytes& buffer) {
  return detail::clear_failure_kernel(Buffer<std::byte>(buffer)).erased();
}

Event Stream::mark() const { return submit(detail::mark_kernel); }

}  // namespace yoke
