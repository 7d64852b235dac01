// The shared object that implements wire/mpi.hpp. MPI's error handler aborts the job, so no return code is checked.

#include <mpi.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <mutex>
#include <numeric>
#include <thread>
#include <utility>

#include "wire/mpi.hpp"

namespace yoke::wire {
namespace {

using detail::Clock;
using namespace std::chrono_literals;

/// Serializes all MPI calls, because not every MPI build supports concurrent ones.
std::mutex mpi_mutex;

bool has_completed(MPI_Request& request, MPI_Status* status = MPI_STATUS_IGNORE) {
  int completed = 0;
  MPI_Test(&request, &completed, status);
  return completed != 0;
}

/// MPI offers nothing to sleep on, and its own waits spin. So this module polls, and backs off while idle.
Clock::duration poll_interval(Clock::duration idle_time) {
  return std::clamp<Clock::duration>(idle_time / 16, 10us, 10ms);
}

/// A byte stream made of MPI messages of bounded size. An empty message marks the end of the stream.
class MpiLink final : public Link {
 public:
  MpiLink(MPI_Comm communicator, int peer, int tag) : communicator_(communicator), peer_(peer), tag_(tag) {
    const std::scoped_lock guard(mpi_mutex);
    begin_receiving();
  }

  std::size_t read(std::span<std::byte> buffer) override {
    const std::scoped_lock guard(mpi_mutex);
    if (!has_input()) return 0;
    if (peer_closed_) throw HangUp();
    const std::size_t count = std::min(buffer.size(), unread_.size());
    std::memcpy(buffer.data(), unread_.data(), count);
    unread_ = unread_.subspan(count);
    if (unread_.empty()) begin_receiving();
    last_traffic_ = Clock::now();
    return count;
  }

  std::size_t write(std::span<const std::byte> bytes) override {
    const std::size_t count = std::min(bytes.size(), message_bytes);
    {
      const std::scoped_lock guard(mpi_mutex);
      if (closed_) throw HangUp();
      if (!can_send()) return 0;
      begin_sending(bytes.first(count));
    }
    // Reset the waiting thread's poll interval: an answer is likely soon, and a large message advances only by polling.
    const Clock::time_point now = Clock::now();
    if (now - last_traffic_.exchange(now) > 1ms) interrupt();
    return count;
  }
  bool writes_are_costly() const override { return true; }

  bool arm() override {
    const std::scoped_lock guard(mpi_mutex);
    return !unread_.empty() || peer_closed_;
  }
  void disarm() override {}

  void wait(bool until_writable, Clock::time_point deadline) override {
    for (Clock::time_point now = Clock::now(); now < deadline; now = Clock::now()) {
      if (const std::scoped_lock guard(mpi_mutex); has_input() || (can_send() && until_writable)) return;
      std::unique_lock guard(interrupt_mutex_);
      const auto interrupted = [this] { return std::exchange(interrupted_, false); };
      if (interruption_.wait_for(guard, poll_interval(now - last_traffic_.load()), interrupted)) return;
    }
  }

  void interrupt() override {
    const std::scoped_lock guard(interrupt_mutex_);
    interrupted_ = true;
    interruption_.notify_one();
  }

  /// No request may be pending when MPI is finalized, so this discards input until the peer closes its end too.
  void shut_down() override {
    std::unique_lock guard(mpi_mutex);
    closed_ = true;
    begin_sending({});
    for (const Clock::time_point start = Clock::now(); messages_in_flight() > 0 || !peer_closed_;) {
      if (has_input() && !peer_closed_) {
        unread_ = {};
        begin_receiving();
        continue;
      }
      guard.unlock();
      std::this_thread::sleep_for(poll_interval(Clock::now() - start));
      guard.lock();
    }
  }

 private:
  static constexpr std::size_t message_bytes = std::size_t{128} << 10;
  static constexpr std::size_t max_in_flight = 16;

  struct PendingSend {
    std::vector<std::byte> bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  // The functions below need `mpi_mutex` to be held.

  void begin_receiving() {
    MPI_Irecv(received_.data(), message_bytes, MPI_BYTE, peer_, tag_, communicator_, &receiving_);
  }

  void begin_sending(std::span<const std::byte> bytes) {
    PendingSend& message = sending_.emplace_back(PendingSend{{bytes.begin(), bytes.end()}});
    MPI_Isend(message.bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, peer_, tag_, communicator_,
              &message.request);
  }

  bool has_input() {
    if (!unread_.empty() || peer_closed_) return true;
    MPI_Status status;
    if (!has_completed(receiving_, &status)) return false;
    int count = 0;
    MPI_Get_count(&status, MPI_BYTE, &count);
    unread_ = std::span(received_).first(count);
    peer_closed_ = count == 0;
    return true;
  }

  bool can_send() { return messages_in_flight() < max_in_flight; }
  std::size_t messages_in_flight() {
    while (!sending_.empty() && has_completed(sending_.front().request)) sending_.pop_front();
    return sending_.size();
  }

  MPI_Comm communicator_;
  int peer_;
  int tag_;
  std::array<std::byte, message_bytes> received_;
  MPI_Request receiving_ = MPI_REQUEST_NULL;
  std::span<const std::byte> unread_;
  std::deque<PendingSend> sending_;
  bool peer_closed_ = false;
  bool closed_ = false;

  std::atomic<Clock::time_point> last_traffic_{Clock::now()};
  std::mutex interrupt_mutex_;
  std::condition_variable interruption_;
  bool interrupted_ = false;
};

/// Keeps alive the memory of messages that were destroyed in flight, since MPI may use it until the process exits.
auto& abandoned = *new std::vector<std::shared_ptr<const void>>;

/// The MPI requests of one send or receive.
class PendingMessage final : public MpiMessage {
 public:
  /// Calls `start(offset, count, request)` for each piece of up to 1 GiB, because MPI's counts are of type `int`.
  template <class Start>
  PendingMessage(std::size_t bytes, std::shared_ptr<const void> owner, const Start& start) : owner_(std::move(owner)) {
    constexpr std::size_t piece_bytes = std::size_t{1} << 30;
    const std::scoped_lock guard(mpi_mutex);
    for (std::size_t offset = 0; offset < bytes; offset += piece_bytes) {
      start(offset, static_cast<int>(std::min(bytes - offset, piece_bytes)), &requests_.emplace_back());
    }
  }
  PendingMessage(const PendingMessage&) = delete;
  PendingMessage& operator=(const PendingMessage&) = delete;

  ~PendingMessage() override {
    const std::scoped_lock guard(mpi_mutex);
    if (!requests_.empty()) abandoned.push_back(std::move(owner_));
  }

  /// Spins at first, since the peer is usually close behind. Then it yields and sleeps, to leave the core to workers.
  void wait() override {
    for (const Clock::time_point start = Clock::now(); !is_complete();) {
      const Clock::duration waited = Clock::now() - start;
      if (waited > 1ms) {
        std::this_thread::sleep_for(poll_interval(waited));
      } else if (waited > 20us) {
        std::this_thread::yield();
      }
    }
  }

 private:
  bool is_complete() {
    const std::scoped_lock guard(mpi_mutex);
    while (!requests_.empty() && has_completed(requests_.back())) requests_.pop_back();
    return requests_.empty();
  }

  std::shared_ptr<const void> owner_;
  std::vector<MPI_Request> requests_;
};

bool has_finalized() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  return finalized != 0;
}

/// `MPI_Finalize` waits for all ranks, and after a failure they may be waiting for this one. So a failing process exits
/// without it, and the launcher kills the others.
void finalize_on_success(int status, void* /*unused*/) {
  if (status == 0 && !has_finalized()) MPI_Finalize();
}

/// Implements `MpiWorld` on private communicators, so that its messages never mix with the program's.
class World final : public MpiWorld {
 public:
  explicit World(const MpiJoinOptions& options) {
    if (has_finalized()) throw InvalidOperation("MPI has been finalized, and cannot start again");
    const bool has_threads = options.use == MpiJoinOptions::Use::links;
    int threading = MPI_THREAD_SINGLE;
    int was_started = 0;
    MPI_Initialized(&was_started);
    if (was_started == 0) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
    if (was_started == 0 && !has_threads) on_exit(finalize_on_success, nullptr);
    finalizes_ = was_started == 0 && has_threads;
    MPI_Query_thread(&threading);
    // A program that initialized MPI makes calls without `mpi_mutex`, so it needs MPI_THREAD_MULTIPLE.
    if (has_threads && threading < (was_started == 0 ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE)) {
      throw IoError(
          "MPI does not allow calls from several threads; a program that starts it must ask for MPI_THREAD_MULTIPLE");
    }
    MPI_Comm_dup(options.communicator ? MPI_Comm_f2c(*options.communicator) : MPI_COMM_WORLD, &all_);
    MPI_Comm_set_errhandler(all_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_split_type(all_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &this_machine_);
    rank_ = rank_in(all_);
    size_ = size_of(all_);
  }
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  ~World() override {
    const std::scoped_lock guard(mpi_mutex);
    if (has_finalized()) return;
    MPI_Comm_free(&this_machine_);
    MPI_Comm_free(&all_);
    if (finalizes_) MPI_Finalize();
  }

  unsigned rank() const override { return rank_; }
  unsigned size() const override { return size_; }

  Gathered<std::byte> gather_bytes(GatherScope scope, std::span<const std::byte> list) override {
    const std::scoped_lock guard(mpi_mutex);
    MPI_Comm group = scope == GatherScope::all ? all_ : this_machine_;
    const auto length = static_cast<int>(list.size());
    std::vector<int> lengths(size_of(group));
    MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, group);
    std::vector<int> starts(lengths.size() + 1);
    std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
    std::vector<std::byte> joined(starts.back());
    MPI_Allgatherv(list.data(), length, MPI_BYTE, joined.data(), lengths.data(), starts.data(), MPI_BYTE, group);

    Gathered<std::byte> gathered{.own = rank_in(group)};
    for (std::size_t rank = 0; rank < lengths.size(); ++rank) {
      gathered.lists.emplace_back(joined.begin() + starts[rank], joined.begin() + starts[rank + 1]);
    }
    return gathered;
  }

  std::unique_ptr<MpiMessage> send(unsigned peer, unsigned tag, std::span<const std::byte> bytes,
                                   std::shared_ptr<const void> owner) override {
    return std::make_unique<PendingMessage>(
        bytes.size(), owner, [&](std::size_t offset, int count, MPI_Request* request) {
          MPI_Isend(&bytes[offset], count, MPI_BYTE, static_cast<int>(peer), static_cast<int>(tag), all_, request);
        });
  }

  std::unique_ptr<MpiMessage> receive(unsigned peer, unsigned tag, std::span<std::byte> bytes,
                                      std::shared_ptr<const void> owner) override {
    return std::make_unique<PendingMessage>(
        bytes.size(), owner, [&](std::size_t offset, int count, MPI_Request* request) {
          MPI_Irecv(&bytes[offset], count, MPI_BYTE, static_cast<int>(peer), static_cast<int>(tag), all_, request);
        });
  }

  std::unique_ptr<Link> link_to(unsigned peer, unsigned channel) override {
    return std::make_unique<MpiLink>(all_, peer, channel);
  }

 private:
  static unsigned rank_in(MPI_Comm group) {
    int rank = 0;
    MPI_Comm_rank(group, &rank);
    return rank;
  }
  static unsigned size_of(MPI_Comm group) {
    int size = 0;
    MPI_Comm_size(group, &size);
    return size;
  }

  bool finalizes_ = false;
  MPI_Comm all_ = MPI_COMM_NULL;
  MPI_Comm this_machine_ = MPI_COMM_NULL;
  unsigned rank_ = 0;
  unsigned size_ = 0;
};

}  // namespace
}  // namespace yoke::wire

yoke::wire::MpiWorld* yoke_join_mpi_world(const yoke::wire::MpiJoinOptions& options) {
  return new yoke::wire::World(options);
}
