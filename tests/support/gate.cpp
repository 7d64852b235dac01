#include "support/gate.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <stdexcept>

#include "support/patience.hpp"

namespace yoke::testing {
namespace {

/// The state of all gates. It is in shared memory, so that kernels in other processes can use it.
struct GateTable {
  struct State {
    std::atomic<std::size_t> arrivals;
    std::atomic<bool> open;
  };

  State& operator[](GateId id) { return states[static_cast<std::size_t>(id) % states.size()]; }

  std::atomic<std::uint32_t> issued;
  std::array<State, 1 << 16> states;  // large, since a task may reach a gate after its destruction
};

/// Returns the table. It is never unmapped, because a device may still be closing while the program exits.
GateTable& gates() {
  static GateTable& table = *[] {
    const char* path = secure_getenv("YOKE_TEST_GATES");
    const int file = path ? ::open(path, O_RDWR | O_CREAT, 0600) : memfd_create("gates", 0);
    if (ftruncate(file, sizeof(GateTable)) != 0) throw std::runtime_error("cannot make the table of gates");
    void* pages = mmap(nullptr, sizeof(GateTable), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return static_cast<GateTable*>(pages);
  }();
  return table;
}

}  // namespace

Gate::Gate() : id_(static_cast<GateId>(gates().issued++)) {
  gates()[id_].arrivals = 0;
  gates()[id_].open = false;
}

void Gate::open() const { gates()[id_].open = true; }

std::size_t Gate::arrivals() const { return gates()[id_].arrivals; }

void Gate::await_arrivals(std::size_t count) const {
  if (!eventually([&] { return arrivals() >= count; })) throw std::runtime_error("too few tasks came to the gate");
}

void arrive_at(GateId id) { ++gates()[id].arrivals; }

void pass_through(GateId id) {
  arrive_at(id);
  const auto is_open = [id] { return gates()[id].open.load(); };
  if (!eventually(is_open, 2 * patience)) throw std::runtime_error("the gate never opened");
}

}  // namespace yoke::testing
