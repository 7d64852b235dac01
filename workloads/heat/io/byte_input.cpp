#include "io/byte_input.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <vector>

#include "text/descriptor.hpp"
#include "yoke/error.hpp"

namespace yoke::heat {

void ByteInput::Close::operator()(gzFile_s* file) const { gzclose(file); }

ByteInput::ByteInput(const std::string& path) : origin_(path == "-" ? "standard input" : path) {
  const int descriptor =
      path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) text::throw_io_error("open", origin_);
  is_pipe_ = lseek(descriptor, 0, SEEK_CUR) < 0;
  file_.reset(gzdopen(descriptor, "rb"));
  if (!file_) throw std::bad_alloc();
}

std::size_t ByteInput::read_some(std::span<char> bytes) {
  const std::size_t count = gzfread(bytes.data(), 1, bytes.size(), file_.get());
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) text::throw_io_error("read", origin_);
  if (status != Z_OK)
    throw BadInput(fmt::format("{} is gzip data that is damaged or cut short; copy it again", origin_));
  offset_ += count;
  return count;
}

void ByteInput::read(std::span<char> bytes) {
  if (read_some(bytes) == bytes.size()) return;
  throw BadInput(
      fmt::format("{} is cut short: it ends before all that its header promises; write or copy it again", origin_));
}

void ByteInput::seek(std::uint64_t offset) {
  if (offset == offset_) return;
  if (!is_pipe_) {
    if (gzseek(file_.get(), static_cast<z_off_t>(offset), SEEK_SET) < 0) text::throw_io_error("read", origin_);
    offset_ = offset;
    return;
  }
  if (offset < offset_)
    throw BadInput(fmt::format("{} is a pipe, but is needed twice; save it to a file first", origin_));
  for (std::vector<char> skipped(1 << 16); offset_ < offset;) {
    read(std::span(skipped).first(std::min<std::uint64_t>(skipped.size(), offset - offset_)));
  }
}

}  // namespace yoke::heat
