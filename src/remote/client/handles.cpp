#include "remote/client/handles.hpp"

#include "remote/client/client.hpp"

namespace yoke::remote {

RemoteHandle::RemoteHandle(const std::shared_ptr<Client>& client) : client_(client), number_(client->new_number()) {}

RemoteHandle::~RemoteHandle() {
  if (const std::shared_ptr<Client> client = fork_guard_.inherited() ? nullptr : client_.lock()) client->drop(number_);
}

}  // namespace yoke::remote
