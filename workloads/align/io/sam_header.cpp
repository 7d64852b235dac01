#include "io/sam_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>
#include <unordered_map>

#include "common/text_input.hpp"
#include "yoke/error.hpp"

namespace yoke::align {
namespace {

bool is_visible_without(std::string_view name, std::string_view forbidden) {
  return !name.empty() && name.find_first_of(forbidden) == std::string_view::npos &&
         std::ranges::all_of(name, [](char character) { return character >= '!' && character <= '~'; });
}

void check_sam_target_name(const std::string& name, std::size_t index) {
  constexpr std::string_view forbidden = R"(\,"`'()[]{}<>)";
  if (is_visible_without(name, forbidden) && name.front() != '*' && name.front() != '=') return;
  throw BadInput(fmt::format(
      "SAM forbids the name of target {}, {}: it must be printable ASCII without {} and not start with * or =; "
      "rename the target or choose another format",
      index + 1, files::excerpt(name), forbidden));
}

}  // namespace

SamHeader make_sam_header(const WriterOptions& options) {
  SamHeader header{.text = "@HD\tVN:1.6\tSO:unsorted\n",
                   .reference_ids = std::vector<std::int32_t>(options.target_count, -1)};
  std::unordered_map<std::string, std::size_t> first_with_name;
  for (std::size_t index = 0; index < options.target_count; ++index) {
    const std::shared_ptr<const Sequence> target = options.target(index);
    if (target->letters.empty()) continue;

    const auto [first, is_new] = first_with_name.try_emplace(target->name, index);
    if (is_new) {
      check_sam_target_name(target->name, index);
      header.reference_ids[index] = static_cast<std::int32_t>(first_with_name.size() - 1);
      header.references.push_back({target->name, static_cast<std::uint32_t>(target->letters.size())});
      header.text += fmt::format("@SQ\tSN:{}\tLN:{}{}\n", target->name, target->letters.size(),
                                 options.circular ? "\tTP:circular" : "");
    } else if (options.target(first->second)->letters == target->letters) {
      header.reference_ids[index] = header.reference_ids[first->second];
    } else {
      throw BadInput(fmt::format(
          "targets {} and {} are both named {} but differ, and SAM needs a name for each; rename one or choose "
          "another format",
          first->second + 1, index + 1, files::excerpt(target->name)));
    }
  }
  header.text += "@PG\tID:yoke\tPN:yoke\n";
  return header;
}

void check_sam_query_name(const std::string& name, std::size_t index) {
  constexpr std::size_t max_bytes = 254;
  if (name.size() <= max_bytes && is_visible_without(name, "@")) return;
  throw BadInput(fmt::format(
      "SAM forbids the name of query {}, {}: it must be 1 to {} printable ASCII characters without @; rename the "
      "query or choose another format",
      index + 1, files::excerpt(name), max_bytes));
}

}  // namespace yoke::align
