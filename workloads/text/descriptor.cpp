#include "text/descriptor.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "yoke/error.hpp"

namespace yoke::text {

void throw_io_error(std::string_view verb, const std::string& name) {
  const std::string cause = std::generic_category().message(errno);
  throw IoError(fmt::format("cannot {} {}: {}", verb, name, cause));
}

void write_all(int descriptor, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw_io_error("write to", name);
    if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

}  // namespace yoke::text
