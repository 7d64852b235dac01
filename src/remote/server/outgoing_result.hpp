#pragma once

#include <memory>
#include <optional>

#include "core/block.hpp"
#include "core/builtin_kernels.hpp"
#include "core/tenant.hpp"

namespace yoke::remote {

/// Holds a task's result on the server until it has been sent to the client.
class OutgoingResult final : public detail::ResultStorage {
 public:
  OutgoingResult(std::weak_ptr<detail::Tenant> tenant, std::string_view kernel)
      : tenant_(std::move(tenant)),
        contents_(kernel == detail::download_kernel.name ? Contents::in_transit : Contents::zeros) {}
  OutgoingResult(const OutgoingResult&) = delete;
  OutgoingResult& operator=(const OutgoingResult&) = delete;
  ~OutgoingResult() override { change_backlog(-backlog_bytes_); }

  /// The first call allocates the storage. Later calls may only shrink it.
  std::span<std::byte> resize(std::size_t size) override {
    if (!block_) block_.emplace(size, contents_);
    return bytes_ = block_->bytes().first(size);
  }
  std::span<const std::byte> bytes() const { return bytes_; }

  /// Counts this result against the client's limit on unsent results, until it is destroyed. Past that limit the
  /// client's tasks pause, so a client that stops reading cannot exhaust the server's memory.
  void count_as_backlog() { change_backlog(std::ssize(block_->bytes())); }

 private:
  using Contents = detail::Block::Contents;

  void change_backlog(std::ptrdiff_t change) {
    backlog_bytes_ += change;
    if (const std::shared_ptr<detail::Tenant> tenant = change == 0 ? nullptr : tenant_.lock())
      tenant->change_backlog(change);
  }

  std::weak_ptr<detail::Tenant> tenant_;
  Contents contents_;
  std::optional<detail::Block> block_;
  std::span<std::byte> bytes_;
  std::ptrdiff_t backlog_bytes_ = 0;
};

}  // namespace yoke::remote
