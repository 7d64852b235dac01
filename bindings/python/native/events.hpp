#pragma once

#include <memory>
#include <vector>

#include "yoke/event.hpp"

namespace yoke::python {

/// A task's end, and its result if it has one.
struct Outcome {
  using Storage = detail::VectorStorage<std::vector<std::byte>>;

  Event event;
  std::shared_ptr<Storage> result;
};

}  // namespace yoke::python
