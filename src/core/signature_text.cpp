#include "core/signature_text.hpp"

#include <fmt/format.h>

#include <array>

namespace yoke::detail {

std::string describe(const Parameter& parameter) {
  constexpr std::array roles{"", "In", "Out", "InOut", "Table", "Result"};
  constexpr std::array kinds{"int", "uint", "float", "bits"};
  std::string element =
      fmt::format("{}{}", kinds.at(static_cast<std::size_t>(parameter.kind)), 8 * std::size_t{parameter.element_bytes});
  if (parameter.role == Role::value) return element;
  return fmt::format("{}<{}>", roles.at(static_cast<std::size_t>(parameter.role)), element);
}

std::string describe(std::span<const Parameter> parameters) {
  std::string list;
  for (const Parameter& parameter : parameters) list += (list.empty() ? "" : ", ") + describe(parameter);
  return list;
}

}  // namespace yoke::detail
