#include "local/workers.hpp"

#include <fmt/format.h>

#include <system_error>

#include "core/affinity.hpp"
#include "yoke/error.hpp"

namespace yoke::local {

void Workers::start(std::span<const unsigned> pinned_cores) try {
  // New threads inherit the caller's affinity. If the caller is pinned, unpinned workers need the process's mask back.
  const std::vector<unsigned> allowed = detail::allowed_cores();
  const bool inherits_allowed = detail::cores_of_this_thread() == allowed;
  for (unsigned core = 0; core < mailboxes_.size(); ++core) {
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
                            threads_.size() + 1, mailboxes_.size(), error.what()));
}

void Workers::stop() {
  stopping_ = true;
  for (Mailbox& mailbox : mailboxes_) mailbox.wakeup.notify_all();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

void Workers::post(unsigned core, WorkItem& item) {
  mailboxes_[core].item = &item;
  mailboxes_[core].wakeup.notify_all();
}

void Workers::spin_for_next_item(unsigned core) const {
  if (detail::team_member_may_spin()) detail::spin_until([&] { return mailboxes_[core].item.load() != nullptr; });
}

void Workers::work(unsigned core) {
  const detail::NonBlockingScope scope;
  Mailbox& mailbox = mailboxes_[core];
  const auto has_work = [&] { return mailbox.item.load() != nullptr || stopping_.load(); };
  while (true) {
    mailbox.wakeup.sleep_until(has_work);
    if (computing_) detail::count_awake_workers(+1);
    do {
      while (mailbox.item.load() != nullptr) {
        if (WorkItem* item = mailbox.item.exchange(nullptr)) item->run(core);
      }
    } while (!stopping_ && idle_(core, has_work));
    if (computing_) detail::count_awake_workers(-1);
    if (stopping_) return;
  }
}

}  // namespace yoke::local
