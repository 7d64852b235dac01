#include "local/binding.hpp"

#include <algorithm>

#include "local/handles.hpp"

namespace yoke::local {

using detail::Role;

BufferHandles bind_arguments(LocalTask& task, const detail::Signature& signature) {
  BufferHandles handles;
  std::vector<detail::Operand>& operands = task.payload.operands;
  operands.resize(signature.parameters.size());
  for (std::size_t index = 0; index < task.payload.arguments.size(); ++index) {
    detail::Argument& argument = task.payload.arguments[index];
    if (auto* value = std::get_if<detail::ValueBytes>(&argument)) {
      operands[index] = {value->data(), value->size()};
    } else if (const auto* host = std::get_if<detail::HostBytes>(&argument)) {
      operands[index] = {const_cast<std::byte*>(host->bytes.data()), host->bytes.size()};  // kernels see it as const
      task.host_input_bytes += host->bytes.size();
    } else {
      auto& slice = std::get<detail::DeviceBytes>(argument);
      Allocation& allocation = static_cast<LocalBuffer&>(*slice.handle).allocation();
      const Role role = signature.parameters[index].role;
      operands[index] = {allocation.storage->bytes().data() + slice.offset, slice.size};
      task.buffers.push_back(
          {&allocation, {slice.offset, slice.offset + slice.size, role != Role::out, role != Role::in}});
      handles.push_back(std::move(slice.handle));
    }
  }
  std::partition(task.buffers.begin(), task.buffers.end(), [](const BufferUse& use) { return use.access.reads; });
  return handles;
}

Events bind_events(LocalTask& task, const Events& events) {
  Events external;
  for (const std::shared_ptr<detail::EventState>& event : events) {
    std::shared_ptr<LocalTask> earlier = std::dynamic_pointer_cast<LocalTask>(event);
    if (event->ended()) {
      if (event->failure() && !task.error) task.error = detail::inherit(event->failure());
    } else if (earlier && &earlier->dispatcher == &task.dispatcher) {
      task.after.push_back(std::move(earlier));
    } else {
      external.push_back(event);
    }
  }
  task.external_events = static_cast<unsigned>(external.size());
  return external;
}

}  // namespace yoke::local
