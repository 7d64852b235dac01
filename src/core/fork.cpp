#include "core/fork.hpp"

#include <pthread.h>

#include "core/waiting.hpp"
#include "yoke/error.hpp"

namespace yoke::detail {
namespace {

// Changes only in a child that has no other thread yet.
unsigned fork_generation = 0;

void enter_child() {
  ++fork_generation;
  forget_other_threads();
}

}  // namespace

ForkGuard::ForkGuard() : generation_(fork_generation) {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, enter_child);
}

bool ForkGuard::inherited() const { return generation_ != fork_generation; }

void ForkGuard::check() const {
  if (inherited()) {
    throw InvalidOperation("this handle was inherited through fork and belongs to the parent; open a new device");
  }
}

}  // namespace yoke::detail
