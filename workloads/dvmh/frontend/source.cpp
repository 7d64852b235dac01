#include "frontend/source.hpp"

#include <algorithm>
#include <utility>

#include "syntax/parser.hpp"

namespace yoke::dvmh {
namespace {

constexpr std::string_view blanks = " \t\f";
constexpr std::size_t none = std::string_view::npos;

char lowered(char character) {
  return character >= 'A' && character <= 'Z' ? static_cast<char>(character - 'A' + 'a') : character;
}

bool starts_in_any_case(std::string_view text, std::string_view word) {
  return std::ranges::equal(text.substr(0, word.size()), word, {}, lowered);
}

std::string_view without_leading_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(blanks), text.size()));
}

/// Builds the text of one statement, character by character, and knows when it is inside a string.
class TextBuilder {
 public:
  bool is_in_string() const { return quote_ != 0 || hollerith_left_ > 0; }

  void add(char character) {
    if (!is_in_string() && blanks.find(character) != none) {
      if (!made.text.empty() && made.text.back() != ' ') made.text += ' ';
      return;
    }
    made.text += character;
    if (hollerith_left_ > 0) {
      if (--hollerith_left_ == 0) squeeze('\'');
    } else if (quote_ != 0) {
      if (character == quote_) quote_ = 0;
      squeeze(character);
    } else if (lowered(character) != 'h' || !start_hollerith()) {
      if (character == '\'' || character == '"') quote_ = character;
      squeeze(lowered(character));
    }
  }

  SourceText made;

 private:
  void squeeze(char character) {
    made.squeezed += character;
    made.positions.push_back(made.text.size() - 1);
  }

  /// Starts a constant such as `5Hhello` if its count has just ended. It becomes an empty string in `squeezed`.
  bool start_hollerith() {
    const std::size_t before = made.squeezed.find_last_not_of("0123456789");
    if (before == none || before + 1 == made.squeezed.size()) return false;
    if (std::string_view("(,/=").find(made.squeezed[before]) == none) return false;
    hollerith_left_ = *Parser(std::string_view(made.squeezed).substr(before + 1)).take_number();
    if (hollerith_left_ == 0) return false;
    made.squeezed.resize(before + 2);
    made.positions.resize(before + 2);
    made.squeezed.back() = '\'';
    return true;
  }

  char quote_ = 0;
  int hollerith_left_ = 0;
};

/// What the readers of a file and of those that it includes have in common.
struct Reading {
  const SourceForm& form;
  const FindFile& find_include;
  std::vector<SourceText> statements;
  std::size_t bytes = 0;
};

class FileReader {
 public:
  FileReader(Reading& reading, unsigned depth) : reading_(reading), depth_(depth) {}

  void read(const FileContents& file) {
    where_ = {std::make_shared<const std::string>(file.path), 0};
    constexpr std::size_t bytes_for_opening = 1024;
    reading_.bytes += file.text.size() + bytes_for_opening;
    if (reading_.bytes > max_source_bytes) throw CompileError(where_, "the source and its includes have over 32 MiB");
    std::string_view text = file.text;
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
      throw CompileError({where_.file, 1}, "the file is UTF-16 text; save it as UTF-8");
    while (!text.empty()) {
      std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      if (line.ends_with('\r')) line.remove_suffix(1);
      ++where_.line;
      read_line(line);
    }
    finish();
  }

 private:
  void read_line(std::string_view line) {
    if (line.starts_with('#')) return read_line_marker(line);
    const std::string_view visible = without_leading_blanks(line);
    if (visible.empty()) return;
    const bool is_fixed = reading_.form.is_fixed;
    const bool is_comment = (visible[0] == '!' && !(is_fixed && line.starts_with("     !"))) ||
                            (is_fixed && std::string_view("cC*dD").find(line[0]) != none);
    if (!is_comment) return is_fixed ? read_fixed(line) : read_free(line);
    if (starts_in_any_case(visible.substr(1), "dvm$"))
      return read_directive(without_sequence_number(line, visible).substr(5));
    if (starts_in_any_case(visible.substr(1), "gcc$") && !continues_) {
      finish();
      reading_.statements.push_back({SourceText::Kind::pragma, where_, 0, "!" + std::string(visible.substr(1))});
    }
  }

  /// In fixed form, a directive may have a sequence number in the columns that statements leave unread. Any other text
  /// there counts, since a clause must not be lost.
  std::string_view without_sequence_number(std::string_view line, std::string_view visible) const {
    const std::size_t columns = reading_.form.fixed_columns;
    if (!reading_.form.is_fixed || line.size() <= columns || visible.size() < line.size() - columns + 5) return visible;
    const std::string_view tail = line.substr(columns);
    const bool is_number =
        blanks.find(line[columns - 1]) != none && is_digit(tail.back()) &&
        std::ranges::all_of(tail, [](char each) { return is_digit(each) || is_letter(lowered(each)) || each == ' '; });
    return is_number ? visible.substr(0, visible.size() - tail.size()) : visible;
  }

  void read_line_marker(std::string_view line) {
    const std::size_t digits = line.find_first_not_of("# line");
    const std::optional<int> number = digits == none ? std::nullopt : Parser(line.substr(digits)).take_number();
    if (!number) return;
    where_.line = *number - 1;
    const std::size_t opening = line.find('"');
    const std::size_t closing = line.rfind('"');
    if (opening == closing) return;
    where_.file = std::make_shared<const std::string>(line.substr(opening + 1, closing - opening - 1));
  }

  void read_directive(std::string_view line) {
    const bool is_open = current_.made.kind == SourceText::Kind::directive;
    if (continues_ && !is_open) throw CompileError(where_, "a directive stands inside a continued statement");
    const std::string_view visible = without_leading_blanks(line);
    const bool is_marked = visible.starts_with('&') || (reading_.form.is_fixed && !line.empty() && line[0] != '0' &&
                                                        blanks.find(line[0]) == none && !is_letter(lowered(line[0])));
    if (!is_open || (!is_marked && !continues_)) start(SourceText::Kind::directive);
    if (is_marked && !is_open) throw CompileError(where_, "this line continues a directive, but none comes before it");
    append(is_marked || line.starts_with('0') ? visible.substr(1) : visible, true);
  }

  void read_fixed(std::string_view line) {
    // A tab in the first columns stands for the rest of them. A digit after it marks a continuation.
    const std::size_t tab = line.substr(0, 6).find('\t');
    const std::string_view label = line.substr(0, std::min<std::size_t>(tab, 5));
    const char mark = tab != none       ? tab + 1 < line.size() && is_digit(line[tab + 1]) ? line[tab + 1] : ' '
                      : line.size() > 5 ? line[5]
                                        : ' ';
    const std::size_t first = tab == none ? 6 : tab + (mark == ' ' ? 1 : 2);
    const std::size_t width = reading_.form.fixed_columns - 6;
    const std::string_view text = line.substr(std::min(first, line.size()), width);
    if (mark == ' ' || mark == '0') {
      if (without_leading_blanks(label).empty() && without_leading_blanks(text).empty()) return;
      start(SourceText::Kind::statement);
      for (const char digit : label) {
        if (is_digit(digit)) current_.made.label = 10 * current_.made.label + (digit - '0');
      }
    } else if (current_.made.kind == SourceText::Kind::directive || !current_.made.where.file) {
      throw CompileError(where_, "this line continues a statement, but none comes before it");
    }
    append(text, false);
    constexpr std::size_t widest_padded = 1000;
    for (std::size_t column = text.size(); column < width && width < widest_padded && current_.is_in_string(); ++column)
      current_.add(' ');
  }

  void read_free(std::string_view line) {
    const std::string_view visible = without_leading_blanks(line);
    if (!continues_ || current_.made.kind == SourceText::Kind::directive) start(SourceText::Kind::statement);
    append(visible.starts_with('&') ? visible.substr(1) : current_.is_in_string() ? visible : line, true);
  }

  void append(std::string_view text, bool ampersand_continues) {
    continues_ = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const bool is_code = !current_.is_in_string();
      if (is_code && text[at] == '!') return;
      if (text[at] == '&' && ampersand_continues) {
        const std::string_view after = without_leading_blanks(text.substr(at + 1));
        continues_ = after.empty() || (is_code && after[0] == '!');
        if (continues_) return;
      }
      if (is_code && text[at] == ';') {
        start(current_.made.kind);
      } else {
        current_.add(text[at]);
      }
    }
  }

  void start(SourceText::Kind kind) {
    finish();
    current_.made.kind = kind;
    current_.made.where = where_;
  }

  void finish() {
    SourceText made = std::exchange(current_, {}).made;
    if (made.squeezed.empty()) return;
    Parser parser(made.squeezed);
    if (made.kind == SourceText::Kind::statement && is_digit(parser.peek())) {
      const int label = *parser.take_number();
      made = SourceText::generated(made.where, parser.at_end() ? "continue" : made.spelling(parser.position()));
      made.label = label;
    }
    if (!include(made)) reading_.statements.push_back(std::move(made));
  }

  bool include(const SourceText& line) {
    const std::string_view text = line.squeezed;
    const bool is_include = text.size() > 9 && (text.starts_with("include'") || text.starts_with("include\""));
    if (!is_include || line.kind != SourceText::Kind::statement) return false;
    const std::optional<FileContents> file = reading_.find_include(std::string(text.substr(8, text.size() - 9)));
    if (!file) return false;
    if (depth_ == max_include_depth) throw CompileError(line.where, "includes are nested over 32 deep");
    FileReader(reading_, depth_ + 1).read(*file);
    return true;
  }

  Reading& reading_;
  unsigned depth_;
  Location where_;
  TextBuilder current_;
  bool continues_ = false;  ///< Whether the latest line ended with an ampersand.
};

}  // namespace

SourceText SourceText::generated(const Location& where, std::string_view text, Kind kind) {
  TextBuilder builder;
  for (const char character : text) builder.add(character);
  builder.made.kind = kind;
  builder.made.where = where;
  return std::move(builder.made);
}

std::string SourceText::spelling(std::size_t begin, std::size_t end) const {
  end = std::min(end, positions.size());
  return begin >= end ? "" : text.substr(positions[begin], positions[end - 1] + 1 - positions[begin]);
}

std::vector<SourceText> read_source(const FileContents& file, const SourceForm& form, const FindFile& find_include) {
  Reading reading{form, find_include};
  FileReader(reading, 0).read(file);
  return std::move(reading.statements);
}

}  // namespace yoke::dvmh
