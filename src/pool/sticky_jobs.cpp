// The part of `Router` that chooses a device for each job of a `StickyStream`.

#include <algorithm>
#include <thread>
#include <tuple>

#include "pool/router.hpp"

namespace yoke::pool {

std::optional<std::size_t> Router::member_for_job(const Device* preferred,
                                                  std::span<const std::size_t> excluded) const {
  // Moving costs a new setup, so the state stays unless its device is this much more loaded than another.
  constexpr double stay_factor = 1.5;
  std::optional<std::size_t> best;
  std::tuple<bool, bool, double> best_rank;
  for (std::size_t index = 0; index < members_.size(); ++index) {
    const Member& member = members_[index];
    if (balancer_.is_lost(index) || std::ranges::count(excluded, index) > 0) continue;
    const double weight = balancer_.is_weighted() ? member.weight.value_or(1) : member.info.threads;
    const bool stays = preferred != nullptr && preferred->erased() == member.device.erased();
    const std::tuple rank(balancer_.is_stalled(index), awaits_replicas(index),
                          (member.sticky_jobs + 1) / weight / (stays ? stay_factor : 1));
    if (best && rank >= best_rank) continue;
    best = index;
    best_rank = rank;
  }
  return best;
}

void Router::run_on_one_device(const Device* preferred, detail::FunctionRef<void(const Device&)> job) {
  std::vector<std::size_t> excluded;
  detail::FailurePtr refusal;
  Guard guard(mutex_);
  while (const std::optional<std::size_t> index = member_for_job(preferred, excluded)) {
    Member& member = members_[*index];
    ++member.sticky_jobs;
    std::exception_ptr error;
    try {
      const DeviceUse in_use(*this);
      // The job's setup may use replicated data, which a server that has just joined is still getting.
      while (awaits_replicas(*index)) {
        guard.unlock();
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
        guard.lock();
      }
      guard.unlock();
      job(member.device);
    } catch (...) {
      error = std::current_exception();
    }
    guard.lock();
    --member.sticky_jobs;
    if (!error) return;
    try {
      std::rethrow_exception(error);
    } catch (const DeviceLost& loss) {
      mark_lost(*index, detail::make_failure(loss.code(), loss.what()));
    } catch (const OutOfMemory& shortage) {
      refusal = detail::make_failure(shortage.code(), shortage.what());
      member.has_refused = true;
      excluded.push_back(*index);
    }
  }
  detail::raise(refusal ? *refusal : *last_loss_);
}

}  // namespace yoke::pool
