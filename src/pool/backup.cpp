#include "pool/backup.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <system_error>

#include "yoke/error.hpp"

namespace yoke::pool {
namespace {

[[noreturn]] void throw_file_error(std::string_view verb) {
  throw IoError(
      fmt::format("cannot {} the temporary file for a pool's replicated data: {}; set TMPDIR to another folder", verb,
                  std::generic_category().message(errno)));
}

}  // namespace

std::unique_ptr<Backup> Backup::with_room_for(std::size_t bytes) {
  constexpr std::size_t max_bytes_in_memory = std::size_t{16} << 20;
  auto backup = std::make_unique<Backup>();
  if (bytes <= max_bytes_in_memory) {
    backup->memory_.reserve(bytes);
    return backup;
  }
  const char* folder = secure_getenv("TMPDIR");
  std::string path = std::string(folder != nullptr && *folder != '\0' ? folder : "/tmp") + "/yoke-replica-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  unlink(path.c_str());
  if (posix_fallocate(descriptor, 0, static_cast<off_t>(bytes)) == 0) backup->file_.reset(fdopen(descriptor, "w"));
  if (backup->file_) return backup;
  close(descriptor);
  return nullptr;
}

void Backup::append(std::span<const std::byte> piece) {
  if (!file_) {
    memory_.insert(memory_.end(), piece.begin(), piece.end());
  } else if (std::fwrite(piece.data(), 1, piece.size(), file_.get()) != piece.size() || std::fflush(file_.get()) != 0) {
    throw_file_error("write");
  }
}

std::vector<std::byte> Backup::read(std::size_t offset, std::size_t bytes) const {
  if (!file_) {
    const std::span<const std::byte> piece = std::span(memory_).subspan(offset, bytes);
    return {piece.begin(), piece.end()};
  }
  std::vector<std::byte> piece(bytes);
  if (pread(fileno(file_.get()), piece.data(), bytes, static_cast<off_t>(offset)) != std::ssize(piece))
    throw_file_error("read");
  return piece;
}

}  // namespace yoke::pool
