#include "local/workers.hpp"

#include <fmt/format.h>

#include <system_error>

#include "core/affinity.hpp"
#include "yoke/error.hpp"

namespace yoke::local {

void Workers::start(std::span<const unsigned> pinned_cores) try {
  // A thread that is pinned itself must not crowd all the workers onto its own core.
  const std::vector<unsigned> allowed = detail::allowed_cores();
  const bool inherits_allowed = detail::cores_of_this_thread() == allowed;
  for (unsigned core = 0; core < desks_.size(); ++core) {
    const pthread_t thread = threads_.emplace_back(&Workers::work, this, core).native_handle();
    pthread_setname_np(thread, fmt::format("yoke-{}", core).c_str());
    if (!pinned_cores.empty()) {
      detail::confine_thread(thread, pinned_cores.subspan(core, 1));
    } else if (!inherits_allowed) {
      detail::confine_thread(thread, allowed);
    }
  }
} catch (const std::system_error& error) {
  throw IoError(fmt::format("cannot start thread {} of {}: {}; ask for fewer threads, or raise ulimit -v or -u",
                            threads_.size() + 1, desks_.size(), error.what()));
}

void Workers::stop() {
  stopping_ = true;
  for (Desk& desk : desks_) desk.bell.notify_all();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

void Workers::post(unsigned core, Errand& errand) {
  desks_[core].errand = &errand;
  desks_[core].bell.notify_all();
}

void Workers::linger(unsigned core) const {
  if (detail::team_member_may_spin()) detail::spin_until([&] { return desks_[core].errand.load() != nullptr; });
}

void Workers::work(unsigned core) {
  const detail::NonBlockingScope scope;
  Desk& desk = desks_[core];
  const auto called = [&] { return desk.errand.load() != nullptr || stopping_.load(); };
  while (true) {
    desk.bell.sleep_until(called);
    if (computing_) detail::count_awake_workers(+1);
    do {
      while (desk.errand.load() != nullptr) {
        if (Errand* errand = desk.errand.exchange(nullptr)) errand->run(core);
      }
    } while (!stopping_ && idle_(core, called));
    if (computing_) detail::count_awake_workers(-1);
    if (stopping_) return;
  }
}

}  // namespace yoke::local
