#include "common/byte_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "yoke/error.hpp"

namespace yoke::files {

std::size_t ByteInput::read_some(std::span<char> bytes) try {
  std::size_t filled = 0;
  while (const std::size_t count = filled < bytes.size() ? file_.read(bytes.subspan(filled)) : 0) filled += count;
  offset_ += filled;
  return filled;
} catch (const BadInput& damage) {
  throw BadInput(fmt::format("{}: {}", origin(), damage.what()));
}

void ByteInput::read(std::span<char> bytes) {
  if (read_some(bytes) == bytes.size()) return;
  throw BadInput(
      fmt::format("{} is cut short: it ends before all that its header promises; write or copy it again", origin()));
}

void ByteInput::seek(std::uint64_t offset) {
  if (offset == offset_) return;
  if (file_.size() && (!file_.is_compressed() || offset < offset_)) {
    offset_ = file_.is_compressed() ? 0 : offset;
    file_.jump(static_cast<std::int64_t>(offset_));
  }
  if (offset < offset_) {
    throw BadInput(fmt::format("{} is a pipe, but is needed twice; save it to a file first", origin()));
  }
  for (std::vector<char> skipped(1 << 16); offset_ < offset;) {
    read(std::span(skipped).first(std::min<std::uint64_t>(skipped.size(), offset - offset_)));
  }
}

}  // namespace yoke::files
