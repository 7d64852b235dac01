#pragma once

#include <memory>
#include <vector>

#include "yoke/event.hpp"

namespace yoke::python {

/// A task's event, and its result if it has one. `yoke.Future` wraps it.
struct NativeEvent {
  using Storage = detail::VectorStorage<std::vector<std::byte>>;

  Event event;
  std::shared_ptr<Storage> result;
};

}  // namespace yoke::python
