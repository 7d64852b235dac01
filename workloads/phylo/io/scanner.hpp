#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/text_input.hpp"
#include "io/characters.hpp"

namespace yoke::phylo::io {

/// The tokeniser that Newick and NEXUS share. It handles white space, nested comments in brackets, and quoted words.
class Scanner {
 public:
  /// What `peek` returns at the end of the input. A zero byte in the input itself is refused.
  static constexpr char end = '\0';

  /// Starts at the next line of `input`, which must outlive this object.
  explicit Scanner(files::TextInput& input) : input_(&input), origin_(input.origin()), line_(input.line() + 1) {}
  Scanner(std::string_view content, std::string origin) : origin_(std::move(origin)), unread_(content) {}

  const std::string& origin() const { return origin_; }
  std::uint64_t line() const { return line_; }

  char peek() {
    if (unread_.empty() && !refill()) return end;
    if (is_binary(unread_.front())) check_is_text(unread_, origin_, line_);
    return unread_.front();
  }

  /// Consumes the character that `peek` returned, which must not be `end`.
  void advance() {
    if (unread_.front() == '\n') ++line_;
    unread_.remove_prefix(1);
  }

  /// Skips white space and comments, and returns the next character without consuming it.
  char peek_token() {
    return !unread_.empty() && is_visible(unread_.front()) && unread_.front() != '[' ? unread_.front()
                                                                                     : skip_space_and_comments();
  }

  /// Consumes the next token if it is `punctuation`, and returns whether it was.
  bool accept(char punctuation) {
    if (peek_token() != punctuation) return false;
    advance();
    return true;
  }

  /// Appends characters to `word` for as long as `belongs` is true of them. It must be false for a line end.
  template <typename Predicate>
  void append_while(std::string& word, Predicate belongs) {
    do {
      const auto size = static_cast<std::size_t>(std::ranges::find_if_not(unread_, belongs) - unread_.begin());
      word.append(unread_.data(), size);
      unread_.remove_prefix(size);
    } while (unread_.empty() && refill());
  }

  /// Reads the next word. One without quotes ends at white space, a comment, or any of `Stops`.
  template <char... Stops>
  std::string word() {
    if (is_quote(peek_token())) return quoted(/*one_line=*/true);
    std::string bare;
    append_while(bare, [](char next) { return is_visible(next) && next != '[' && ((next != Stops) && ...); });
    return bare;
  }

  static bool is_quote(char character) { return character == '\'' || character == '"'; }
  /// Reads a quoted string, starting at its opening quote. A doubled quote inside it stands for one.
  std::string quoted(bool one_line);
  /// Skips a comment, starting at its opening bracket.
  void skip_comment();
  /// The comments that start with `[&`, with their brackets, since the last call of `forget_annotations`.
  std::string_view annotations() const { return annotations_; }
  void forget_annotations() { annotations_.clear(); }

  /// Tells the input how much has been consumed, so that its `fraction_read` is up to date.
  void report_progress();

  [[noreturn]] void reject(std::string_view problem) const { files::reject_line(origin_, line_, problem); }
  /// Throws `BadInput` with the message "expected `wanted`, found ...; `remedy`".
  [[noreturn]] void reject_next(std::string_view wanted, std::string_view remedy = "");

 private:
  bool refill();
  char skip_space_and_comments();

  files::TextInput* input_ = nullptr;
  std::string origin_;
  std::string_view unread_;
  std::string annotations_;
  std::size_t borrowed_bytes_ = 0;  ///< The size of `unread_` when `input_` was last told of the progress.
  std::uint64_t line_ = 1;
};

}  // namespace yoke::phylo::io
