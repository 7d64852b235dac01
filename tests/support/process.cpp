#include "support/process.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include "support/patience.hpp"

namespace yoke::testing {
namespace {

using AffinityMask = std::array<cpu_set_t, 8>;

void set_own_cores(const std::vector<unsigned>& cores) {
  AffinityMask mask{};
  for (const unsigned core : cores) CPU_SET_S(core, sizeof mask, mask.data());
  EXPECT_EQ(sched_setaffinity(0, sizeof mask, mask.data()), 0);
}

/// Returns a field of the thread's status file in /proc, or an empty string if the thread has exited.
std::string status_field(pid_t thread, const std::string& name) {
  std::ifstream status(fmt::format("/proc/self/task/{}/status", thread));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(name + ":\t")) return line.substr(name.size() + 2);
  }
  return "";
}

std::vector<pid_t> threads_named(std::string_view prefix) {
  std::vector<pid_t> threads;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/task")) {
    const pid_t thread = std::stoi(entry.path().filename());
    if (status_field(thread, "Name").starts_with(prefix)) threads.push_back(thread);
  }
  return threads;
}

}  // namespace

std::vector<unsigned> cores_of(pid_t thread) {
  AffinityMask mask{};
  EXPECT_EQ(sched_getaffinity(thread, sizeof mask, mask.data()), 0);
  std::vector<unsigned> cores;
  for (unsigned core = 0; core < 8 * sizeof mask; ++core) {
    if (CPU_ISSET_S(core, sizeof mask, mask.data())) cores.push_back(core);
  }
  return cores;
}

Confinement::Confinement(unsigned core) { set_own_cores({core}); }

Confinement::~Confinement() { set_own_cores(before_); }

std::vector<pid_t> worker_threads() { return threads_named("yoke-"); }

bool is_asleep(pid_t thread) { return status_field(thread, "State").starts_with('S'); }

std::size_t context_switches(pid_t thread) {
  return std::stoul(status_field(thread, "voluntary_ctxt_switches")) +
         std::stoul(status_field(thread, "nonvoluntary_ctxt_switches"));
}

std::size_t resident_bytes() { return std::stoul(status_field(getpid(), "VmRSS")) * 1024; }

int status_of_child(const std::function<void()>& body) {
  // Wait for yoke's threads to sleep: forking is unsafe while another thread is inside a sanitizer's allocator.
  EXPECT_TRUE(eventually([] { return std::ranges::all_of(threads_named("yoke"), is_asleep); }));
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(std::chrono::seconds(patience).count());
    EXPECT_NO_THROW(body());
    std::fflush(nullptr);
    _exit(::testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

BlockingCall::BlockingCall(std::function<void()> call)
    : thread_([this, call = std::move(call)] {
        id_ = gettid();
        EXPECT_NO_THROW(call());
        returned_ = true;
      }) {}

bool BlockingCall::blocks() const {
  return eventually([this] { return returned_ || (id_ != 0 && is_asleep(id_)); }) && !returned_;
}

}  // namespace yoke::testing
