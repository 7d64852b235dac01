#include "jobs/spool.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <system_error>

#include "yoke/error.hpp"

namespace yoke::align {

Spool::Spool() : file_(nullptr, std::fclose) {
  const char* chosen = secure_getenv("TMPDIR");
  folder_ = chosen && *chosen != '\0' ? chosen : "/tmp";
  std::string path = folder_ + "/yoke-targets-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) fail("create");
  unlink(path.c_str());
  file_.reset(fdopen(descriptor, "w"));
  if (!file_) fail("create");
}

void Spool::append(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail("write");
  size_ += bytes.size();
}

void Spool::finish_writing() {
  if (std::fflush(file_.get()) != 0) fail("write");
}

std::string Spool::read(std::uint64_t offset, std::size_t size) const {
  if (size >= block_bytes) return read_from_file(offset, size);
  std::string bytes;
  const std::scoped_lock guard(cache_mutex_);
  while (bytes.size() < size) {
    const std::uint64_t position = offset + bytes.size();
    const std::uint64_t block_offset = position - position % block_bytes;
    CachedBlock& block = cache_[position / block_bytes % cache_.size()];
    if (block.bytes.empty() || block.offset != block_offset) {
      block = {block_offset, read_from_file(block_offset, std::min<std::uint64_t>(block_bytes, size_ - block_offset))};
    }
    bytes.append(block.bytes, position - block_offset, size - bytes.size());
  }
  return bytes;
}

std::string Spool::read_from_file(std::uint64_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  if (pread(fileno(file_.get()), bytes.data(), size, static_cast<off_t>(offset)) != std::ssize(bytes)) fail("read");
  return bytes;
}

void Spool::fail(std::string_view verb) const {
  throw IoError(fmt::format("cannot {} a temporary file for the targets in {}: {}; set TMPDIR to a folder with room",
                            verb, folder_, std::generic_category().message(errno)));
}

}  // namespace yoke::align
