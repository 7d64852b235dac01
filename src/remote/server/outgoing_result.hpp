#pragma once

#include <memory>
#include <optional>

#include "core/block.hpp"
#include "core/builtin_kernels.hpp"
#include "core/tenant.hpp"

namespace yoke::remote {

/// A task's result on the server.
class OutgoingResult final : public detail::ResultStorage {
 public:
  OutgoingResult(std::weak_ptr<detail::Tenant> tenant, std::string_view kernel)
      : tenant_(std::move(tenant)),
        contents_(kernel == detail::download_kernel.name ? Contents::in_transit : Contents::zeros) {}
  OutgoingResult(const OutgoingResult&) = delete;
  OutgoingResult& operator=(const OutgoingResult&) = delete;
  ~OutgoingResult() override { change_backlog(-backlog_bytes_); }

  /// After the first call, it only shrinks.
  std::span<std::byte> resize(std::size_t size) override {
    if (!block_) block_.emplace(size, contents_);
    return bytes_ = block_->bytes().first(size);
  }
  std::span<const std::byte> bytes() const { return bytes_; }

  /// Until it goes. So a client that does not read cannot fill the server with results.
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
