#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>

#include "yoke/device.hpp"

namespace yoke::bench {

/// Runs `yoke serve` in a child process while this object lives, with a private socket, port and key.
class ServerProcess {
 public:
  ServerProcess();
  ServerProcess(const ServerProcess&) = delete;
  ServerProcess& operator=(const ServerProcess&) = delete;
  ~ServerProcess();

  Device connect(const std::string& address) const { return open(address, {.key_file = key_file()}); }
  std::string key_file() const { return folder_ / "key"; }
  double cpu_seconds() const;

  std::string unix_address;
  std::string tcp_address;

 private:
  std::filesystem::path folder_;
  pid_t process_ = 0;
};

}  // namespace yoke::bench
