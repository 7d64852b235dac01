#include "common/input_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "yoke/error.hpp"

namespace yoke::files {

InputFile::InputFile(const std::string& path)
    : origin_(path == "-" ? "standard input" : path),
      file_(path == "-" ? fdopen(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "r") : std::fopen(path.c_str(), "re")) {
  if (!file_) fail_to("open");
  struct stat status {};
  if (fstat(fileno(file_.get()), &status) != 0) fail_to("read");
  if (S_ISDIR(status.st_mode)) throw BadInput(fmt::format("{} is a directory; name a file in it", origin_));
  if (S_ISREG(status.st_mode)) {
    start_ = ftello(file_.get());
    size_ = status.st_size - start_;
  }
  detect_compression();
}

void InputFile::detect_compression() {
  if (has_input()) decoder_ = decoder_for({unread_.data(), unread_.size()});
}

void InputFile::jump(std::int64_t offset) {
  if (fseeko(file_.get(), start_ + offset, SEEK_SET) != 0) fail_to("read");
  bytes_fetched_ = offset;
  unread_ = {};
  if (is_compressed()) detect_compression();
}

void InputFile::fail_to(std::string_view verb) const {
  const std::string cause = std::generic_category().message(errno);
  throw IoError(fmt::format("cannot {} {}: {}", verb, origin_, cause));
}

std::size_t InputFile::fetch(std::span<char> bytes) {
  const std::size_t count = std::fread(bytes.data(), 1, bytes.size(), file_.get());
  if (std::ferror(file_.get()) != 0) fail_to("read");
  bytes_fetched_ += static_cast<std::int64_t>(count);
  return count;
}

bool InputFile::has_input() {
  if (unread_.empty()) unread_ = {input_->data(), fetch(*input_)};
  return !unread_.empty();
}

std::size_t InputFile::read(std::span<char> bytes) {
  if (!is_compressed()) {
    if (unread_.empty() && bytes.size() >= input_->size()) return fetch(bytes);
    const std::size_t count = has_input() ? std::min(unread_.size(), bytes.size()) : 0;
    std::copy_n(unread_.begin(), count, bytes.begin());
    unread_ = unread_.subspan(count);
    return count;
  }
  std::span<char> unfilled = bytes;
  while (!unfilled.empty()) {
    has_input();
    if (!decoder_->decode(unread_, unfilled)) break;
  }
  return bytes.size() - unfilled.size();
}

}  // namespace yoke::files
