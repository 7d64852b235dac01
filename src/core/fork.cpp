#include "core/fork.hpp"

#include <pthread.h>

#include "core/waiting.hpp"
#include "yoke/error.hpp"

namespace yoke::detail {
namespace {

// Counts forks. It needs no lock, because it changes only in a new child, which has a single thread.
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
