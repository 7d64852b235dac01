#pragma once

#include <memory>
#include <string>
#include <thread>

#include "core/backend.hpp"
#include "wire/address.hpp"
#include "wire/link.hpp"

namespace yoke::remote {

class Client;

/// The backend for a device that a server exports. It forwards each call to a `Client`, and owns that client's I/O
/// thread. Only the user's handles own this object, so it closes the connection when the last of them is dropped.
class RemoteDevice final : public detail::Backend, public std::enable_shared_from_this<RemoteDevice> {
 public:
  /// Whether to wait for a server that accepts the connection and then stays silent, or to give up after five seconds.
  enum class IfSilent : bool { give_up, wait };

  /// Opens the server's device with index `device`, over an existing link or at an address. Throws `IoError` if the
  /// server refuses.
  static std::shared_ptr<RemoteDevice> open(std::string name, std::unique_ptr<wire::Link> link, unsigned device,
                                            const DeviceOptions& options);
  static std::shared_ptr<RemoteDevice> open(std::string name, const wire::Address& address, unsigned device,
                                            const DeviceOptions& options, IfSilent if_silent);

  explicit RemoteDevice(std::shared_ptr<Client> client);
  RemoteDevice(const RemoteDevice&) = delete;
  RemoteDevice& operator=(const RemoteDevice&) = delete;
  ~RemoteDevice() override;

  /// Waits for all tasks and closes the connection. After that the device counts as lost.
  void close();
  /// The number of devices that the server exports.
  unsigned server_devices() const;

  DeviceInfo info() const override;
  DeviceStatus status() override;
  detail::FailurePtr loss() override;
  bool is_silent() const override;
  void disconnect(const std::string& reason) override;
  const Registry* kernels() const override;
  detail::Signature signature_of(std::string_view kernel) override;
  std::shared_ptr<detail::BufferHandle> allocate(std::size_t bytes, std::span<const std::byte> contents) override;
  std::shared_ptr<detail::StreamHandle> open_stream() override;
  std::shared_ptr<detail::EventState> submit(detail::Call&& call, const std::shared_ptr<detail::StreamHandle>& stream,
                                             detail::Submission how) override;
  bool publish(std::string_view name, const detail::DeviceBytes& bytes, const detail::Parameter& element) override;
  std::optional<detail::DeviceBytes> find(std::string_view name, const detail::Parameter& element) override;

 private:
  std::shared_ptr<Client> client_;
  std::unique_ptr<std::thread> thread_;
};

}  // namespace yoke::remote
