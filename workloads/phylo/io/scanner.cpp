#include "io/scanner.hpp"

#include <fmt/format.h>

namespace yoke::phylo::io {

bool Scanner::refill() {
  if (!input_) return false;
  report_progress();
  unread_ = input_->at_hand();
  borrowed_bytes_ = unread_.size();
  return !unread_.empty();
}

void Scanner::report_progress() {
  if (!input_) return;
  input_->skip(borrowed_bytes_ - unread_.size());
  borrowed_bytes_ = unread_.size();
}

char Scanner::skip_space_and_comments() {
  for (;;) {
    const char next = peek();
    if (next == '[') {
      skip_comment();
    } else if (is_space(next)) {
      advance();
    } else {
      return next;
    }
  }
}

void Scanner::skip_comment() {
  const std::uint64_t first_line = line_;
  advance();
  const bool is_annotation = (!unread_.empty() || refill()) && unread_.front() == '&';
  if (is_annotation) annotations_ += '[';
  std::size_t depth = 1;
  do {
    std::size_t size = 0;
    for (; size < unread_.size() && depth > 0; ++size) {
      const char next = unread_[size];
      if (next == '\n') ++line_;
      if (next == '[') ++depth;
      if (next == ']') --depth;
    }
    if (is_annotation) annotations_ += unread_.substr(0, size);
    unread_.remove_prefix(size);
    if (depth == 0) return;
  } while (refill());
  files::reject_line(origin_, first_line, "a comment opens with '[' and never closes; is the file truncated?");
}

std::string Scanner::quoted(bool one_line) {
  const std::uint64_t first_line = line_;
  const char quote = peek();
  advance();
  std::string content;
  for (char next = peek(); next != end && !(one_line && is_line_end(next)); next = peek()) {
    advance();
    if (next == quote) {
      if (peek() != quote) return content;
      advance();
    }
    content += next;
  }
  files::reject_line(origin_, first_line, fmt::format("the quote before {} never closes", files::excerpt(content)));
}

void Scanner::reject_next(std::string_view wanted, std::string_view remedy) {
  if (peek_token() == end) reject(fmt::format("expected {}, but the input ends; is it truncated?", wanted));
  const std::string_view found = unread_.substr(0, unread_.find('\n'));
  check_is_text(found, origin_, line_);
  reject(fmt::format("expected {}, found {}{}{}", wanted, files::excerpt(found), remedy.empty() ? "" : "; ", remedy));
}

}  // namespace yoke::phylo::io
