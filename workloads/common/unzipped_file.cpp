#include "common/unzipped_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "yoke/error.hpp"

namespace yoke::files {

UnzippedFile::UnzippedFile(const std::string& path)
    : origin_(path == "-" ? "standard input" : path),
      file_(path == "-" ? fdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "r") : std::fopen(path.c_str(), "re")),
      input_(std::size_t{128} * 1024) {
  if (!file_) fail_to("open");
  struct stat status {};
  if (fstat(fileno(file_.get()), &status) != 0) fail_to("read");
  if (S_ISDIR(status.st_mode)) throw BadInput(fmt::format("{} is a directory; name a file in it", origin_));
  if (S_ISREG(status.st_mode)) {
    start_ = ftello(file_.get());
    size_ = status.st_size - start_;
  }

  is_gzip_ = has_input() && bytes_fetched_ >= 2 && input_[0] == 0x1F && input_[1] == 0x8B;
  constexpr int gzip_only = 16;
  if (is_gzip_ && inflateInit2(&stream_, MAX_WBITS + gzip_only) != Z_OK) throw std::bad_alloc();
}

void UnzippedFile::jump(std::int64_t offset) {
  if (fseeko(file_.get(), start_ + offset, SEEK_SET) != 0) fail_to("read");
  bytes_fetched_ = offset;
  stream_.avail_in = 0;
  in_member_ = false;
}

void UnzippedFile::fail_to(std::string_view verb) const {
  const std::string cause = std::generic_category().message(errno);
  throw IoError(fmt::format("cannot {} {}: {}", verb, origin_, cause));
}

bool UnzippedFile::has_input() {
  if (stream_.avail_in > 0) return true;
  stream_.next_in = input_.data();
  stream_.avail_in = std::fread(input_.data(), 1, input_.size(), file_.get());
  if (std::ferror(file_.get()) != 0) fail_to("read");
  bytes_fetched_ += stream_.avail_in;
  return stream_.avail_in > 0;
}

std::size_t UnzippedFile::read(std::span<char> bytes) {
  if (is_gzip_) return unzip(bytes);
  const std::size_t count = has_input() ? std::min<std::size_t>(stream_.avail_in, bytes.size()) : 0;
  std::copy_n(stream_.next_in, count, bytes.begin());
  stream_.next_in += count;
  stream_.avail_in -= count;
  return count;
}

std::size_t UnzippedFile::unzip(std::span<char> bytes) {
  stream_.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream_.avail_out = bytes.size();
  while (stream_.avail_out > 0 && (has_input() || in_member_)) {
    if (!in_member_) {
      extra_field_ = {};
      header_ = {.extra = extra_field_.data(), .extra_max = 2};
      inflateReset(&stream_);
      inflateGetHeader(&stream_, &header_);
    }
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status == Z_MEM_ERROR) throw std::bad_alloc();
    if (status != Z_OK && status != Z_STREAM_END) throw BadInput("the gzip data is truncated or corrupt");
    in_member_ = status == Z_OK;
  }
  const bool ends_in_bgzf = stream_.avail_out > 0 && extra_field_[0] == 'B' && extra_field_[1] == 'C';
  if (ends_in_bgzf && stream_.total_out > 0)
    throw BadInput("the gzip data is truncated: it lacks BGZF's end-of-file block");
  return bytes.size() - stream_.avail_out;
}

}  // namespace yoke::files
