#include "support/gate.hpp"

#include <condition_variable>
#include <mutex>
#include <stdexcept>
#include <vector>

#include "support/patience.hpp"

namespace yoke::testing {
namespace {

struct GateTable {
  struct State {
    std::size_t arrivals = 0;
    bool open = false;
  };

  State& operator[](GateId id) { return states.at(static_cast<std::size_t>(id)); }

  std::mutex mutex;
  std::condition_variable changed;
  std::vector<State> states;  // never shrinks, as a task may come to a gate that has gone
};

GateTable& gates() {
  static GateTable& table = *new GateTable;  // a device may still be closing while the program exits
  return table;
}

}  // namespace

Gate::Gate() {
  const std::scoped_lock guard(gates().mutex);
  id_ = static_cast<GateId>(gates().states.size());
  gates().states.emplace_back();
}

void Gate::open() const {
  const std::scoped_lock guard(gates().mutex);
  gates()[id_].open = true;
  gates().changed.notify_all();
}

std::size_t Gate::arrivals() const {
  const std::scoped_lock guard(gates().mutex);
  return gates()[id_].arrivals;
}

void Gate::await_arrivals(std::size_t count) const {
  std::unique_lock guard(gates().mutex);
  if (!gates().changed.wait_for(guard, patience, [&] { return gates()[id_].arrivals >= count; })) {
    throw std::runtime_error("too few tasks came to the gate");
  }
}

void arrive_at(GateId id) {
  const std::scoped_lock guard(gates().mutex);
  ++gates()[id].arrivals;
  gates().changed.notify_all();
}

void pass_through(GateId id) {
  arrive_at(id);
  std::unique_lock guard(gates().mutex);
  if (!gates().changed.wait_for(guard, 2 * patience, [&] { return gates()[id].open; })) {
    throw std::runtime_error("the gate never opened");
  }
}

}  // namespace yoke::testing
