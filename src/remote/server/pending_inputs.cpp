#include "remote/server/pending_inputs.hpp"

#include <algorithm>

namespace yoke::remote {

detail::HostBytes PendingInputs::expect_array(std::size_t argument, std::size_t bytes, bool within_quota) {
  Array& array = arrays_.at(argument);
  array.missing_bytes = bytes;
  try {
    if (!within_quota) throw std::bad_alloc();
    const auto block = std::make_shared<detail::Block>(bytes, detail::Block::Contents::in_transit);
    array.block = block;
    return {block, block->bytes()};
  } catch (const std::bad_alloc&) {
    fail(detail::make_failure(ErrorCode::out_of_memory, "its data, for which the server has no room"));
    static constexpr std::byte never_read{};
    return {nullptr, {&never_read, bytes}};
  }
}

wire::ReceiveBuffer PendingInputs::receive_buffer(std::size_t argument, std::size_t bytes) {
  if (argument >= arrays_.size() || bytes > arrays_[argument].missing_bytes)
    throw wire::ProtocolError("a piece overruns its argument");
  Array& array = arrays_[argument];
  const std::size_t missing = std::exchange(array.missing_bytes, array.missing_bytes - bytes);
  const std::shared_ptr<detail::Block> block = array.block.lock();
  return block ? wire::ReceiveBuffer{block, block->bytes().last(missing).first(bytes)} : wire::ReceiveBuffer{};
}

void PendingInputs::release(const detail::FailurePtr& failure) {
  held_ = false;
  failure ? fail(failure) : complete_if_ready();
}

void PendingInputs::complete_if_ready() {
  const bool ready =
      !held_ && std::ranges::all_of(arrays_, [](const Array& array) { return array.missing_bytes == 0; });
  if (ready && !completing_.exchange(true)) end(nullptr);
}

void PendingInputs::fail(detail::FailurePtr failure) {
  if (!completing_.exchange(true)) end(std::move(failure));
}

}  // namespace yoke::remote
