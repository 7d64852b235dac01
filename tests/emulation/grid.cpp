// Executes a kernel launch on the host. Each CUDA thread is a fiber that runs until it must wait for others. A warp
// runs as far ahead of the other warps as its barriers allow, so a missing barrier shows up as a wrong result.

#include "emulation/grid.hpp"

#include <sanitizer/asan_interface.h>

#include <array>
#include <boost/context/detail/fcontext.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <list>
#include <random>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming)
uint3 threadIdx;
uint3 blockIdx;
dim3 blockDim;
dim3 gridDim;
// NOLINTEND(readability-identifier-naming)

namespace yoke::emulation {
namespace {

// This uses Boost's low-level contexts. Its `fiber` class would unwind a trapped thread with an exception, which
// AddressSanitizer cannot follow on a fiber's stack.
namespace context = boost::context::detail;
using Stack = boost::context::stack_context;

constexpr unsigned warp_lanes = 32;
/// Only this many blocks run at once. As on a real GPU, a block that waits for one that has not started may deadlock.
constexpr std::size_t resident_blocks = 3;
constexpr std::uint8_t garbage = 0xCD;

std::vector<Stack>& spare_stacks() {
  static auto& stacks = *new std::vector<Stack>;  // a device may still be closing while the program exits
  return stacks;
}

Stack take_stack() {
  if (spare_stacks().empty()) return boost::context::protected_fixedsize_stack(128 << 10).allocate();
  const Stack stack = spare_stacks().back();
  spare_stacks().pop_back();
  return stack;
}

uint3 unravel(std::size_t number, dim3 extent) {
  return {static_cast<unsigned>(number % extent.x), static_cast<unsigned>(number / extent.x % extent.y),
          static_cast<unsigned>(number / extent.x / extent.y)};
}

std::size_t volume(dim3 extent) { return std::size_t{extent.x} * extent.y * extent.z; }

/// Whether a thread can run, is waiting at a warp or block barrier, or has exited.
enum class State : std::uint8_t { runnable, at_warp_barrier, at_block_barrier, exited };

struct Thread {
  uint3 index{};
  State state = State::exited;
  Stack stack;
  context::fcontext_t fiber = nullptr;
};

/// The threads of a warp, and the values that they exchange in shuffles.
struct Warp {
  std::array<Thread, warp_lanes> lanes;
  /// Double-buffered, because a lane may reach the next barrier before the others have read the previous values.
  std::array<std::array<std::uint64_t, warp_lanes>, 2> lane_values{};
  unsigned barrier_count = 0;
  bool yielded = false;

  bool any(State state) const { return std::ranges::count(lanes, state, &Thread::state) > 0; }
  void release(State waiting) {
    for (Thread& thread : lanes) thread.state = thread.state == waiting ? State::runnable : thread.state;
  }
  /// Releases the lanes at the warp barrier. Shuffling from a lane that has exited is undefined, so it gives garbage.
  void complete_barrier() {
    for (unsigned lane = 0; lane < warp_lanes; ++lane) {
      if (lanes[lane].state == State::exited) lane_values[barrier_count % 2][lane] = garbage * 0x0101'0101'0101'0101U;
    }
    release(State::at_warp_barrier);
    ++barrier_count;
  }
};

struct Block {
  uint3 index{};
  std::vector<Warp> warps;
  std::vector<std::uint8_t> shared;

  bool any(State state) const {
    return std::ranges::any_of(warps, [state](const Warp& warp) { return warp.any(state); });
  }
};

/// Schedules the fibers of one launch.
class Grid {
 public:
  Grid(const Launch& launch, Order order, std::uint32_t seed) : launch_(launch), order_(order), random_(seed) {}
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;
  ~Grid() {
    while (!blocks_.empty()) retire(blocks_.begin());
  }

  std::optional<std::string> run() {
    blockDim = launch_.threads;
    gridDim = launch_.blocks;
    const std::vector<std::size_t> numbers = in_order(volume(launch_.blocks));
    for (std::size_t started = 0; !fault_ && (started < numbers.size() || !blocks_.empty());) {
      while (started < numbers.size() && blocks_.size() < resident_blocks) start_block(numbers[started++]);
      for (auto block = blocks_.begin(); block != blocks_.end() && !fault_;) {
        block = run_block(*block) ? std::next(block) : retire(block);
      }
    }
    return fault_;
  }

  // The running fiber calls the functions below.

  Block& block() const { return *block_; }
  Warp& warp() const { return *warp_; }
  unsigned lane() const { return lane_; }
  void pause(State state) {
    warp_->lanes[lane_].state = state;
    context::fcontext_t resumed_by = context::jump_fcontext(scheduler_, nullptr).fctx;
    scheduler_ = resumed_by;
  }
  void fail(std::string cause) { fault_ = std::move(cause); }

 private:
  static void thread_main(context::transfer_t from) {
    auto& grid = *static_cast<Grid*>(from.data);
    grid.scheduler_ = from.fctx;
    grid.launch_.body();
    grid.pause(State::exited);
  }

  std::vector<std::size_t> in_order(std::size_t count) {
    std::vector<std::size_t> numbers(count);
    for (std::size_t i = 0; i < count; ++i) numbers[i] = order_ == Order::backward ? count - 1 - i : i;
    if (order_ == Order::shuffled) std::ranges::shuffle(numbers, random_);
    return numbers;
  }

  void start_block(std::size_t number) {
    const std::size_t threads = volume(launch_.threads);
    Block& block = blocks_.emplace_back(Block{unravel(number, launch_.blocks),
                                              std::vector<Warp>((threads + warp_lanes - 1) / warp_lanes),
                                              std::vector<std::uint8_t>(launch_.shared_bytes, garbage)});
    for (std::size_t thread = 0; thread < threads; ++thread) {
      const Stack stack = take_stack();
      block.warps[thread / warp_lanes].lanes[thread % warp_lanes] = {
          unravel(thread, launch_.threads), State::runnable, stack,
          context::make_fcontext(stack.sp, stack.size, thread_main)};
    }
  }

  std::list<Block>::iterator retire(std::list<Block>::iterator block) {
    for (const Warp& warp : block->warps) {
      for (const Thread& thread : warp.lanes) {
        if (!thread.fiber) continue;
        // The fiber's last frames never returned, so AddressSanitizer still has them poisoned.
        ASAN_UNPOISON_MEMORY_REGION(thread.fiber,
                                    static_cast<char*>(thread.stack.sp) - static_cast<char*>(thread.fiber));
        spare_stacks().push_back(thread.stack);
      }
    }
    return blocks_.erase(block);
  }

  /// Runs each warp of the block once. Returns false when all of its threads have exited.
  bool run_block(Block& block) {
    block_ = &block;
    blockIdx = block.index;
    for (const std::size_t warp : in_order(block.warps.size())) run_warp(block.warps[warp]);
    if (block.any(State::runnable)) return true;
    if (block.any(State::at_warp_barrier) && !fault_)
      fail("some lanes wait for their warp, and the others for their block");
    if (!block.any(State::at_block_barrier)) return false;
    for (Warp& warp : block.warps) warp.release(State::at_block_barrier);
    return true;
  }

  void run_warp(Warp& warp) {
    warp_ = &warp;
    warp.yielded = false;
    const std::vector<std::size_t> lanes = in_order(warp_lanes);
    std::size_t rounds = order_ == Order::shuffled ? std::size_t{1} << random_() % 11 : SIZE_MAX;
    for (; rounds > 0 && !warp.yielded && warp.any(State::runnable); --rounds) {
      for (const std::size_t lane : lanes) {
        Thread& thread = warp.lanes[lane];
        if (fault_) return;
        if (thread.state != State::runnable) continue;
        lane_ = static_cast<unsigned>(lane);
        threadIdx = thread.index;
        thread.fiber = context::jump_fcontext(thread.fiber, this).fctx;
      }
      if (warp.any(State::runnable) || warp.any(State::at_block_barrier)) continue;
      warp.complete_barrier();
    }
  }

  const Launch& launch_;
  Order order_;
  std::mt19937 random_;
  std::list<Block> blocks_;
  std::optional<std::string> fault_;
  context::fcontext_t scheduler_ = nullptr;
  Block* block_ = nullptr;
  Warp* warp_ = nullptr;
  unsigned lane_ = 0;
};

Grid* running = nullptr;

}  // namespace

std::optional<std::string> run_grid(const Launch& launch, Order order, std::uint32_t seed) {
  Grid grid(launch, order, seed);
  running = &grid;
  std::optional<std::string> fault = grid.run();
  running = nullptr;
  return fault;
}

void sync_block() { running->pause(State::at_block_barrier); }

const std::uint64_t* sync_warp(unsigned mask, std::uint64_t value) {
  if (mask != ~0U) trap("the emulation takes only the full mask");
  Warp& warp = running->warp();
  std::uint64_t* all = warp.lane_values[warp.barrier_count % 2].data();
  all[running->lane()] = value;
  running->pause(State::at_warp_barrier);
  return all;
}

unsigned lane() { return running->lane(); }

void yield_warp() {
  running->warp().yielded = true;
  running->pause(State::runnable);
}

void* shared_bytes(std::size_t needed) {
  if (needed > running->block().shared.size()) trap("the launch asked for too little shared memory");
  return running->block().shared.data();
}

void trap(const char* cause) {
  running->fail(cause);
  running->pause(State::exited);
  std::abort();
}

}  // namespace yoke::emulation
