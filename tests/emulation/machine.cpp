#include "emulation/machine.hpp"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <utility>

namespace yoke::emulation {
namespace {

constexpr std::align_val_t gpu_alignment{256};

}  // namespace

void require(bool holds, std::string_view rule) {
  if (holds) return;
  std::cerr << "emulated CUDA: broken rule: " << rule << '\n';
  std::abort();
}

std::byte* GpuMemory::reserve(std::size_t bytes) {
  auto* memory = static_cast<std::byte*>(::operator new(bytes, gpu_alignment));
  regions_[memory] = {bytes};
  used_bytes_ += bytes;
  ASAN_POISON_MEMORY_REGION(memory, bytes);
  return memory;
}

void GpuMemory::commit(std::byte* memory, bool kernels_run) {
  Region& region = regions_.at(memory);
  region.committed = true;
  ASAN_UNPOISON_MEMORY_REGION(memory, region.bytes);
  // Fill only the start with garbage. Tests make huge allocations just to use up a budget, and filling them is slow.
  const bool fills_little = region.bytes > std::size_t{32} << 20 || !kernels_run;
  std::memset(memory, 0xCD, std::min(region.bytes, std::size_t{fills_little ? 64U : 4096U} << 10));
}

void GpuMemory::begin_free(std::byte* memory) {
  const auto region = regions_.find(memory);
  require(region != regions_.end() && !region->second.free_enqueued, "only what was allocated is freed, and once");
  region->second.free_enqueued = true;
  used_bytes_ -= region->second.bytes;
}

void GpuMemory::release(std::byte* memory) {
  require(regions_.extract(memory).mapped().committed, "memory is freed in the order of the stream that allocates it");
  ::operator delete(memory, gpu_alignment);
}

void GpuMemory::release_all() {
  for (const auto& [memory, region] : std::exchange(regions_, {})) ::operator delete(memory, gpu_alignment);
  used_bytes_ = 0;
}

bool GpuMemory::holds(const void* memory, std::size_t bytes) const {
  const auto* first = static_cast<const std::byte*>(memory);
  const auto after = regions_.upper_bound(first);
  if (after == regions_.begin()) return false;
  const auto& [start, region] = *std::prev(after);
  return region.committed && first + bytes <= start + region.bytes;
}

void GpuMemory::set_reachable([[maybe_unused]] bool reachable) {
#ifdef __SANITIZE_ADDRESS__
  for (const auto& [start, region] : regions_) {
    if (!region.committed) continue;
    reachable ? ASAN_UNPOISON_MEMORY_REGION(start, region.bytes) : ASAN_POISON_MEMORY_REGION(start, region.bytes);
  }
#endif
}

Machine& Machine::instance() {
  static Machine& machine = *[] {
    auto* made = new Machine;  // a device may still be closing while the program exits
    if (const char* call = secure_getenv("YOKE_EMULATED_FAULT")) made->fault = {call};
    made->settings.runs_kernels = secure_getenv("YOKE_EMULATED_KERNELS") == nullptr;
    if (secure_getenv("YOKE_EMULATED_CENSUS")) {
      std::atexit([] {
        const Census counts = emulation::census();
        std::cerr << "emulated CUDA: " << counts.launches << " launches, " << counts.peer_copies << " peer copies, "
                  << counts.bytes_to_host << " bytes to the host\n";
      });
    }
    return made;
  }();
  return machine;
}

cudaError_t Machine::enter(std::string_view call, std::optional<int> gpu) {
  if (gpu) census.cards_used |= 1U << *gpu;
  if (gpu && fatal_errors.at(*gpu) != cudaSuccess) return fatal_errors.at(*gpu);
  if (!fault || (!fault->call.empty() && fault->call != call) || fault->calls_to_pass-- > 0) return cudaSuccess;
  const Fault fired = *std::exchange(fault, std::nullopt);
  census.struck_call = call;
  if (fired.fatal && gpu) fatal_errors.at(*gpu) = fired.status;
  return fired.status;
}

void Machine::push(cudaStream_t stream, std::function<void()> work) {
  require(streams.contains(stream), "work goes on a stream of our own, never on the default one");
  stream->work.push_back(std::move(work));
  if (is_paused) return;
  if (settings.pace == Pace::early || (settings.pace == Pace::mixed && random() % 8 == 0)) drain(stream);
}

void Machine::advance(cudaStream_t stream) {
  const std::function<void()> work = std::move(stream->work.front());
  stream->work.pop_front();
  memory.set_reachable(true);
  work();
  memory.set_reachable(false);
}

void Machine::drain(cudaStream_t stream) {
  while (!stream->work.empty()) advance(stream);
}

void Machine::reach(const std::shared_ptr<CUevent_st::Record>& record) {
  while (record && record->stream) advance(record->stream);
}

bool Machine::is_pinned(const void* host, std::size_t bytes) const {
  const auto* first = static_cast<const std::byte*>(host);
  const auto after = pinned.upper_bound(first);
  return after != pinned.begin() && first + bytes <= std::prev(after)->first + std::prev(after)->second;
}

void reset(const Settings& settings) {
  Machine& machine = Machine::instance();
  const std::scoped_lock guard(machine.mutex);
  machine.settings = settings;
  machine.fault.reset();
  machine.fatal_errors = {};
  if (machine.census.handles == 0) machine.memory.release_all();
  machine.census = {.handles = machine.census.handles};
}

void plant(Fault fault) {
  const std::scoped_lock guard(Machine::instance().mutex);
  Machine::instance().fault = std::move(fault);
}

void pause(bool is_paused) {
  const std::scoped_lock guard(Machine::instance().mutex);
  Machine::instance().is_paused = is_paused;
  Machine::instance().resumed.notify_all();
}

Census census() {
  Machine& machine = Machine::instance();
  const std::scoped_lock guard(machine.mutex);
  Census now = machine.census;
  now.device_bytes = machine.memory.used_bytes();
  now.card_lost = std::ranges::count(machine.fatal_errors, cudaSuccess) < Machine::gpu_count;
  return now;
}

}  // namespace yoke::emulation
