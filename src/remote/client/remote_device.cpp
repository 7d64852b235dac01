#include "remote/client/remote_device.hpp"

#include <fmt/format.h>

#include "remote/client/client.hpp"
#include "remote/encoding.hpp"
#include "wire/shared_memory_link.hpp"
#include "wire/sockets.hpp"
#include "wire/tls_link.hpp"

namespace yoke::remote {
namespace {

std::unique_ptr<wire::Link> open_link(const std::string& name, const wire::Address& address,
                                      const DeviceOptions& options, RemoteDevice::IfSilent if_silent) {
  using detail::Clock;
  const Clock::time_point end = Clock::now() + options.patience;
  for (bool is_first = true;; is_first = false) {
    const Clock::time_point deadline = std::min(Clock::now() + std::chrono::seconds(5), end);
    wire::Descriptor socket = wire::connect_to(address, deadline);
    try {
      if (address.is_local()) return wire::connect_shared_memory(std::move(socket), deadline);
      return wire::connect_tls(std::move(socket), wire::Key::read(options.key_file), deadline);
    } catch (const IoError&) {
      if (if_silent == RemoteDevice::IfSilent::give_up || Clock::now() < deadline || deadline == end) throw;
      if (is_first) Client::note_silence(name, options);
    }
  }
}

void check_options(const DeviceOptions& options) {
  if (options.queue_tasks == 0) throw InvalidArgument("the queue must hold at least one task");
  if (options.patience < std::chrono::milliseconds(10) || options.patience > std::chrono::years(1)) {
    throw InvalidArgument(fmt::format("a patience of {} ms is not between 10 ms and a year", options.patience.count()));
  }
}

}  // namespace

std::shared_ptr<RemoteDevice> RemoteDevice::open(std::string name, std::unique_ptr<wire::Link> link, unsigned device,
                                                 const DeviceOptions& options) {
  auto opened = std::make_shared<RemoteDevice>(std::make_shared<Client>(std::move(name), std::move(link), options));
  opened->client_->handshake(device);
  return opened;
}

std::shared_ptr<RemoteDevice> RemoteDevice::open(std::string name, const wire::Address& address, unsigned device,
                                                 const DeviceOptions& options, IfSilent if_silent) {
  check_options(options);
  std::unique_ptr<wire::Link> link;
  try {
    link = open_link(name, address, options, if_silent);
  } catch (const IoError& error) {
    throw IoError(fmt::format("{}: {}", name, error.what()));
  }
  return open(std::move(name), std::move(link), device, options);
}

RemoteDevice::RemoteDevice(std::shared_ptr<Client> client)
    : client_(std::move(client)), thread_(std::make_unique<std::thread>(&Client::run, client_)) {
  pthread_setname_np(thread_->native_handle(), "yoke client");
}

RemoteDevice::~RemoteDevice() {
  if (fork_guard.inherited()) {
    // The thread does not exist in the child of a `fork`. Its reference keeps the client from being destroyed.
    std::ignore = thread_.release();
  } else if (detail::NonBlockingScope::active() && thread_->joinable()) {
    thread_->detach();
    // This thread may be the one that reads the connection, so it cannot wait for the tasks itself.
    std::thread(&Client::close, client_).detach();
  } else {
    close();
  }
}

void RemoteDevice::close() {
  if (!thread_->joinable()) return;
  client_->close();
  thread_->join();
}

unsigned RemoteDevice::server_devices() const { return client_->server_devices(); }

DeviceInfo RemoteDevice::info() const { return client_->info(); }

detail::FailurePtr RemoteDevice::loss() { return client_->loss(); }

bool RemoteDevice::is_silent() const { return client_->is_silent(); }

void RemoteDevice::disconnect(const std::string& reason) { client_->disconnect(reason); }

const Registry* RemoteDevice::kernels() const { return &client_->kernels(); }

detail::Signature RemoteDevice::signature_of(std::string_view kernel) { return client_->signature_of(kernel); }

DeviceStatus RemoteDevice::status() {
  const std::uint64_t number = client_->new_number();
  return client_->send_request(number, [&](wire::Builder& builder) { return wire::CreateAskStatus(builder, number); })
      .status;
}

std::shared_ptr<detail::BufferHandle> RemoteDevice::allocate(std::size_t bytes, std::span<const std::byte> contents) {
  auto buffer = std::make_shared<RemoteBuffer>(shared_from_this(), client_);
  client_->send_request(buffer->number(), [&](wire::Builder& builder) {
    return wire::CreateAllocate(builder, buffer->number(), bytes, !contents.empty());
  });
  if (!contents.empty()) client_->upload(buffer->number(), contents);
  return buffer;
}

std::shared_ptr<detail::StreamHandle> RemoteDevice::open_stream() { return std::make_shared<RemoteStream>(client_); }

std::shared_ptr<detail::EventState> RemoteDevice::submit(detail::Call&& call,
                                                         const std::shared_ptr<detail::StreamHandle>& stream,
                                                         detail::Submission how) {
  return client_->submit(call, static_cast<RemoteStream*>(stream.get()), how);
}

bool RemoteDevice::publish(std::string_view name, const detail::DeviceBytes& bytes, const detail::Parameter& element) {
  const std::uint64_t number = client_->new_number();
  const wire::Parameter type = encode(element);
  const wire::Slice slice = encode(bytes);
  const auto build = [&](wire::Builder& builder) {
    return wire::CreatePublish(builder, number, encode(builder, name), &type, &slice);
  };
  return client_->send_request(number, build).yes;
}

std::optional<detail::DeviceBytes> RemoteDevice::find(std::string_view name, const detail::Parameter& element) {
  const auto buffer = std::make_shared<RemoteBuffer>(shared_from_this(), client_);
  buffer->read_only = true;
  const wire::Parameter type = encode(element);
  const Client::Response response = client_->send_request(buffer->number(), [&](wire::Builder& builder) {
    return wire::CreateFind(builder, buffer->number(), encode(builder, name), &type);
  });
  return response.yes ? std::optional(detail::DeviceBytes{buffer, 0, response.size}) : std::nullopt;
}

}  // namespace yoke::remote
