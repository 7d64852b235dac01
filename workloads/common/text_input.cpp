#include "common/text_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "yoke/error.hpp"

namespace yoke::files {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

}  // namespace

TextInput::TextInput(const std::string& path, std::string record_marks)
    : file_(path), record_marks_(std::move(record_marks)) {}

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

bool TextInput::skip_blanks() {
  for (; !at_end(); unread_.remove_prefix(1)) {
    const char next = unread_.front();
    if (next == '\n') {
      ++line_;
    } else if (!is_blank(next)) {
      return true;
    }
  }
  return false;
}

void TextInput::skip(std::size_t count) {
  line_ += static_cast<std::uint64_t>(std::ranges::count(unread_.substr(0, count), '\n'));
  unread_.remove_prefix(count);
}

bool TextInput::refill() {
  while (unread_.empty() && !ended_) {
    const bool first_block = offset_after_block_ == 0;
    const std::size_t size = read_block();
    const std::string_view text(block_->data(), size);
    if (first_block && (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))) {
      reject_line(origin(), 1,
                  "the file is UTF-16 text; save it as UTF-8, or convert it with 'iconv -f UTF-16 -t UTF-8'");
    }
    block_bytes_ = unify_line_ends(drop_byte_order_marks(size));
    unread_ = {block_->data(), block_bytes_};
    if (!unread_.empty()) block_starts_line_ = unread_.back() == '\n';
  }
  return !unread_.empty();
}

std::size_t TextInput::read_block() try {
  std::ranges::copy(held_, block_->begin());
  const std::size_t size = file_.read(std::span(*block_).subspan(held_.size()));
  ended_ = size == 0;
  offset_before_block_ = std::exchange(offset_after_block_, file_.offset());
  return std::exchange(held_, {}).size() + size;
} catch (const BadInput& damage) {
  const std::string location = line_ == 0 ? origin() : fmt::format("{}, after line {}", origin(), line_);
  throw BadInput(fmt::format("{}: {}", location, damage.what()));
}

std::size_t TextInput::drop_byte_order_marks(std::size_t size) {
  const std::string_view text(block_->data(), size);
  std::size_t kept = std::min(size, text.find(byte_order_mark.front()));
  for (std::string_view rest = text.substr(kept); !rest.empty();) {
    if (!ended_ && byte_order_mark.starts_with(rest)) {
      held_ = rest;
      break;
    }
    if (!rest.starts_with(byte_order_mark)) {
      (*block_)[kept++] = rest.front();
      rest.remove_prefix(1);
      continue;
    }
    rest.remove_prefix(byte_order_mark.size());
    const bool starts_line = kept == 0 ? block_starts_line_ : (*block_)[kept - 1] == '\n';
    const bool starts_record = !rest.empty() && record_marks_.find(rest.front()) != std::string::npos;
    if (starts_record && !starts_line) (*block_)[kept++] = '\n';
  }
  return kept;
}

std::size_t TextInput::unify_line_ends(std::size_t size) {
  const std::string_view text(block_->data(), size);
  if (!after_carriage_return_ && text.find('\r') == std::string_view::npos) return size;

  char* kept = block_->data();
  bool after_return = after_carriage_return_;
  for (const char character : text) {
    const bool ends_crlf = after_return && character == '\n';
    after_return = character == '\r';
    if (!ends_crlf) *kept++ = after_return ? '\n' : character;
  }
  after_carriage_return_ = after_return;
  return static_cast<std::size_t>(kept - block_->data());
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
  shown = fmt::format("'{}{}'", shown, text.size() > shown_bytes ? "..." : "");
  // Web pages and word processors put these in the place of plain characters.
  for (const auto& [character, name] : {std::pair{"\u00A0", "a no-break space"},
                                        {"\u2013", "a dash that is not '-'"},
                                        {"\u2212", "a minus sign that is not '-'"},
                                        {"\u2019", "a curly quote"},
                                        {"\u201D", "a curly quote"}}) {
    if (text.substr(0, shown_bytes).find(character) != std::string_view::npos)
      return fmt::format("{} (with {})", shown, name);
  }
  return shown;
}

void reject_line(std::string_view origin, std::uint64_t line, std::string_view problem) {
  throw BadInput(fmt::format("{}, line {}: {}", origin, line, problem));
}

}  // namespace yoke::files
