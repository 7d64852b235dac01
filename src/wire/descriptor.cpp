#include "wire/descriptor.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <mutex>
#include <set>
#include <system_error>
#include <vector>

#include "yoke/error.hpp"

namespace yoke::wire {
namespace {

/// Lists the process's open `Descriptor`s, so that the child of a `fork` can close them.
struct OpenDescriptors {
  std::mutex mutex;
  std::set<int> numbers;
};

OpenDescriptors& open_descriptors() {
  static OpenDescriptors& all = *[] {
    const auto before_fork = [] { open_descriptors().mutex.lock(); };
    const auto in_parent = [] { open_descriptors().mutex.unlock(); };
    const auto in_child = [] {
      for (const int number : std::exchange(open_descriptors().numbers, {})) close(number);
      open_descriptors().mutex.unlock();
    };
    pthread_atfork(before_fork, in_parent, in_child);
    return new OpenDescriptors;  // never freed: a global device may close after other statics are destroyed
  }();
  return all;
}

}  // namespace

Descriptor::Descriptor(int number, std::string_view action) : number_(number) {
  if (number < 0) throw_errno(action);
  const std::scoped_lock guard(open_descriptors().mutex);
  open_descriptors().numbers.insert(number);
}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  std::swap(fork_guard_, other.fork_guard_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ < 0 || fork_guard_.inherited()) return;
  const std::scoped_lock guard(open_descriptors().mutex);
  open_descriptors().numbers.erase(number_);
  close(number_);
}

void throw_errno(std::string_view action) {
  throw IoError(fmt::format("cannot {}: {}", action, std::generic_category().message(errno)));
}

bool poll_until(std::span<pollfd> watched, detail::Clock::time_point deadline) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - detail::Clock::now()).count();
  return poll(watched.data(), watched.size(), static_cast<int>(std::clamp<std::int64_t>(left, 0, INT_MAX))) != 0;
}

Waker::Waker() : counter_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "create an event counter") {}

void Waker::wake() const { eventfd_write(counter_.number(), 1); }

void Waker::sleep(std::span<pollfd> watched, detail::Clock::time_point deadline) const {
  std::vector<pollfd> all(watched.begin(), watched.end());
  all.push_back({counter_.number(), POLLIN});
  poll_until(all, deadline);
  std::copy_n(all.begin(), watched.size(), watched.begin());
  if (eventfd_t wake_ups = 0; all.back().revents != 0) eventfd_read(counter_.number(), &wake_ups);
}

}  // namespace yoke::wire
