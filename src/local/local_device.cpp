// Implements `Backend` and `Tenant` for a device in this process. It turns each call into a `LocalTask` and hands that
// to the dispatcher.

#include "local/local_device.hpp"

#include <fmt/format.h>

#include <thread>

#include "core/backend.hpp"
#include "core/directory.hpp"
#include "core/recycler.hpp"
#include "local/binding.hpp"
#include "local/dispatcher.hpp"
#include "local/handles.hpp"

namespace yoke::local {
namespace {

using detail::Block;
using detail::Submission;

/// Keeps `owner` alive for ever, but reachable, so that leak checkers stay quiet. It takes no lock, because the child
/// of a `fork` could inherit a lock that is held.
template <class Owner>
void leak(Owner owner) {
  struct Link {
    Owner owner;
    Link* next = nullptr;
  };
  static std::atomic<Link*> newest{nullptr};
  auto* link = new Link{std::move(owner)};
  link->next = newest.exchange(link);
}

/// The back end of a device in this process. Only the client's handles own it, and tasks do not, so the device closes
/// when the client drops its last handle.
class LocalDevice final : public detail::Backend, public std::enable_shared_from_this<LocalDevice> {
 public:
  LocalDevice(std::string name, std::unique_ptr<Engine> engine, const CoreLayout& layout, DeviceOptions options)
      : info_{std::move(name), "", options.threads, options.memory_bytes, layout.pinned_cores, engine->kind()},
        kernels_(std::make_unique<Registry>(std::move(options.kernels))),
        dispatcher_(std::make_shared<Dispatcher>(std::move(engine), layout, options, info_.name)) {}

  ~LocalDevice() override {
    auto close = [dispatcher = std::move(dispatcher_), kernels = std::move(kernels_)] { dispatcher->close(); };
    if (fork_guard.inherited()) {
      leak(std::move(close));  // the workers don't exist in the child of a fork
    } else if (detail::NonBlockingScope::active()) {
      std::thread(std::move(close)).detach();  // a worker cannot wait for itself
    } else {
      close();
    }
  }

  DeviceInfo info() const override {
    DeviceInfo info = info_;
    info.model = dispatcher_->engine().model();
    return info;
  }

  DeviceKind kind() const override { return info_.kind; }
  unsigned threads() const override { return info_.threads; }
  const Registry* kernels() const override { return kernels_.get(); }
  DeviceStatus status() override { return dispatcher_->status(); }
  detail::FailurePtr loss() override { return dispatcher_->engine().loss(); }

  detail::Signature signature_of(std::string_view name) override {
    const detail::ErasedKernel& kernel = kernels_->named(name);
    return {kernel.name, kernel.parameters};
  }

  std::shared_ptr<detail::BufferHandle> allocate(std::size_t bytes, std::span<const std::byte> contents) override {
    auto buffer = std::make_shared<LocalBuffer>(shared_from_this(), *dispatcher_, bytes, nullptr);
    const Event decided(buffer->allocation().decided);
    if (!decided.ready()) detail::NonBlockingScope::check_may_block("waiting for room for a buffer");
    decided.wait();
    buffer->allocate_storage(contents.empty() ? Block::Contents::zeros : Block::Contents::any);
    if (!contents.empty()) buffer->fill(0, contents);
    return buffer;
  }

  std::shared_ptr<detail::StreamHandle> open_stream() override {
    return std::make_shared<LocalStreamHandle>(dispatcher_);
  }

  std::shared_ptr<detail::EventState> submit(detail::Call&& call, const std::shared_ptr<detail::StreamHandle>& stream,
                                             Submission how) override {
    return submit_for(nullptr, call, stream, how);
  }

  bool publish(std::string_view name, const detail::DeviceBytes& bytes, const detail::Parameter& element) override {
    return directory_.add(name, bytes, element);
  }
  std::optional<detail::DeviceBytes> find(std::string_view name, const detail::Parameter& element) override {
    return directory_.find(name, element);
  }

  bool exportable() const override { return true; }
  std::shared_ptr<detail::Tenant> add_tenant(const detail::Quota& quota) override;

 private:
  friend class LocalTenant;

  std::shared_ptr<detail::EventState> submit_for(TenantRecord* tenant, detail::Call& call,
                                                 const std::shared_ptr<detail::StreamHandle>& stream, Submission how) {
    auto task = std::allocate_shared<LocalTask>(detail::RecyclingAllocator<LocalTask>(), *dispatcher_, call);
    task->tenant = tenant;
    const bool is_early = call.enqueues_early && !dispatcher_->engine().is_host();
    if (is_early) task->early = std::make_unique<detail::EarlyStart>();
    if (stream) task->stream = &static_cast<LocalStreamHandle&>(*stream).stream();
    const BufferHandles handles = bind_arguments(*task, call.signature);
    plan_or_fail(*task, call);
    const Events external = bind_events(*task, call.after);

    if (tenant) {
      ++tenant->references;
      task->host_input_bytes = 0;
      dispatcher_->submissions().reserve_unbounded();
    } else if (how != Submission::refuse_if_full) {
      dispatcher_->submissions().reserve(task->host_input_bytes);
    } else if (!dispatcher_->submissions().try_reserve(task->host_input_bytes)) {
      return nullptr;
    }
    task->submitted = detail::Clock::now();
    if (how == Submission::run_here_if_idle && info_.cores.empty() && dispatcher_->engine().is_host()) {
      dispatcher_->submit_and_run_inline(task);
    } else {
      dispatcher_->submit(task);
    }
    for (const std::shared_ptr<detail::EventState>& event : external)
      dispatcher_->wait_for_external(task, event, is_early);
    return task;
  }

  /// Plans the task. One that can never run fails at once, but still enters the graph, so that its dependants fail too.
  void plan_or_fail(LocalTask& task, const detail::Call& call) const {
    try {
      if (const detail::FailurePtr loss = dispatcher_->engine().loss()) detail::raise(*loss);
      plan_task(task, call, *kernels_, info_);
    } catch (...) {
      task.error = detail::current_failure(call.signature.name);
      task.payload.clear();
      task.host_input_bytes = 0;
      task.notified_early = true;
      task.mark_ended(task.error);
    }
  }

  DeviceInfo info_;
  std::unique_ptr<Registry> kernels_;
  std::shared_ptr<Dispatcher> dispatcher_;
  detail::Directory directory_;
};

/// One client of a `LocalDevice`. It submits tasks and requests buffers against that client's quota.
class LocalTenant final : public detail::Tenant {
 public:
  LocalTenant(std::shared_ptr<LocalDevice> device, const detail::Quota& quota)
      : device_(std::move(device)), dispatcher_(*device_->dispatcher_), tenant_(dispatcher_.open_tenant(quota)) {}
  ~LocalTenant() override { dispatcher_.close_tenant(tenant_); }

  PendingBuffer request_buffer(std::size_t bytes, Block::Contents contents) override {
    const auto buffer = std::make_shared<LocalBuffer>(device_, dispatcher_, bytes, &tenant_);
    const auto granted = std::make_shared<detail::EventState>();
    const std::shared_ptr<detail::EventState> decided = buffer->allocation().decided;
    decided->on_end([decided, granted, wanted = std::weak_ptr(buffer), contents] {
      detail::FailurePtr failure = decided->failure();
      try {
        if (const auto still_wanted = wanted.lock(); still_wanted && !failure) still_wanted->allocate_storage(contents);
      } catch (const Error& error) {
        failure = detail::make_failure(error.code(), error.what());
      }
      granted->end(std::move(failure));
    });
    return {buffer, granted};
  }

  std::shared_ptr<detail::EventState> submit(detail::Call&& call,
                                             const std::shared_ptr<detail::StreamHandle>& stream) override {
    return device_->submit_for(&tenant_, call, stream, Submission::block_if_full);
  }

  void change_backlog(std::ptrdiff_t bytes) override { dispatcher_.change_backlog(tenant_, bytes); }
  std::size_t live_objects() const override { return tenant_.references - 1; }
  ClientStatus status(std::span<const std::shared_ptr<detail::EventState>> tasks) override {
    return dispatcher_.status(tenant_, tasks);
  }

 private:
  std::shared_ptr<LocalDevice> device_;
  Dispatcher& dispatcher_;
  TenantRecord& tenant_;
};

std::shared_ptr<detail::Tenant> LocalDevice::add_tenant(const detail::Quota& quota) {
  return std::make_shared<LocalTenant>(shared_from_this(), quota);
}

}  // namespace

void check_options(const DeviceOptions& options) {
  if (options.threads > max_device_threads) {
    throw InvalidArgument(fmt::format("{} threads are too many; the limit is {}", options.threads, max_device_threads));
  }
  if (options.queue_tasks == 0) throw InvalidArgument("the queue must hold at least one task");
}

std::shared_ptr<detail::Backend> open_local(std::string name, std::unique_ptr<Engine> engine, const CoreLayout& layout,
                                            DeviceOptions options) {
  return std::make_shared<LocalDevice>(std::move(name), std::move(engine), layout, std::move(options));
}

}  // namespace yoke::local
