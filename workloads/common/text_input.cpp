#include "common/text_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "yoke/error.hpp"

namespace yoke::files {
namespace {

constexpr std::size_t input_block_bytes = std::size_t{128} * 1024;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

}  // namespace

TextInput::TextInput(const std::string& path) : file_(path), block_(input_block_bytes) {}

std::optional<double> TextInput::fraction_read() const {
  const std::optional<std::int64_t> file_bytes = file_.size();
  if (!file_bytes) return std::nullopt;
  if (ended_ || *file_bytes == 0) return 1.0;
  if (block_bytes_ == 0) return 0.0;
  // A small file fits in one block, so count only the part of the block that has been consumed.
  const double unread = static_cast<double>(unread_.size()) / static_cast<double>(block_bytes_);
  const double offset = static_cast<double>(offset_after_block_) -
                        unread * static_cast<double>(offset_after_block_ - offset_before_block_);
  return std::min(1.0, offset / static_cast<double>(*file_bytes));
}

std::optional<char> TextInput::peek_past_blanks() {
  for (; !at_end(); unread_.remove_prefix(1)) {
    const char next = unread_.front();
    if (next == '\n') {
      ++line_;
    } else if (!is_blank(next)) {
      return next;
    }
  }
  return std::nullopt;
}

void TextInput::skip(std::size_t count) {
  line_ += static_cast<std::uint64_t>(std::ranges::count(unread_.substr(0, count), '\n'));
  unread_.remove_prefix(count);
}

bool TextInput::refill() {
  while (unread_.empty() && !ended_) {
    const bool first_block = offset_after_block_ == 0;
    const std::size_t size = read_block();
    ended_ = size == 0;
    block_bytes_ = unify_line_ends(size);
    unread_ = {block_.data(), block_bytes_};
    if (first_block && unread_.starts_with(byte_order_mark)) unread_.remove_prefix(byte_order_mark.size());
  }
  return !unread_.empty();
}

std::size_t TextInput::read_block() try {
  const std::size_t size = file_.read(block_);
  offset_before_block_ = std::exchange(offset_after_block_, file_.offset());
  return size;
} catch (const BadInput& damage) {
  const std::string location = line_ == 0 ? origin() : fmt::format("{}, after line {}", origin(), line_);
  throw BadInput(fmt::format("{}: {}; copy or download the file again", location, damage.what()));
}

std::size_t TextInput::unify_line_ends(std::size_t size) {
  const std::string_view text(block_.data(), size);
  if (!after_carriage_return_ && text.find('\r') == std::string_view::npos) return size;

  char* kept = block_.data();
  bool after_return = after_carriage_return_;
  for (const char character : text) {
    const bool ends_crlf = after_return && character == '\n';
    after_return = character == '\r';
    if (!ends_crlf) *kept++ = after_return ? '\n' : character;
  }
  after_carriage_return_ = after_return;
  return static_cast<std::size_t>(kept - block_.data());
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t shown_bytes = 40;
  std::string shown;
  for (const char character : text.substr(0, shown_bytes)) {
    if (character >= ' ' && character <= '~') {
      shown += character;
    } else {
      shown += fmt::format("\\x{:02X}", static_cast<unsigned char>(character));
    }
  }
  return fmt::format("'{}{}'", shown, text.size() > shown_bytes ? "..." : "");
}

void reject_line(std::string_view origin, std::uint64_t line, std::string_view problem) {
  throw BadInput(fmt::format("{}, line {}: {}", origin, line, problem));
}

}  // namespace yoke::files
