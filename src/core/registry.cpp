#include "yoke/registry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/builtin_kernels.hpp"
#include "core/directory.hpp"
#include "core/signature_text.hpp"

namespace yoke {
namespace {

bool is_valid_name(std::string_view name) {
  constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  return !name.empty() && name.size() <= detail::max_name_bytes &&
         name.find_first_not_of(allowed) == std::string_view::npos && !name.starts_with("yoke.");
}

}  // namespace

void Registry::add_erased(detail::ErasedKernel kernel) {
  if (!is_valid_name(kernel.name)) {
    throw InvalidArgument(fmt::format(
        R"("{}" cannot name a kernel: use up to 255 letters, digits and "._-", and don't begin with "yoke.")",
        kernel.name));
  }
  if (!kernel.has_work()) throw InvalidArgument(fmt::format("{}: the kernel has no implementation", kernel.name));
  const auto shared = std::make_shared<const detail::ErasedKernel>(std::move(kernel));
  if (!kernels_.emplace(shared->name, shared).second) {
    throw InvalidArgument(fmt::format("{}: a kernel of this name is registered already", shared->name));
  }
}

std::vector<std::string> Registry::names() const {
  std::vector<std::string> names;
  names.reserve(kernels_.size());
  for (const auto& entry : kernels_) names.emplace_back(entry.first);
  return names;
}

const detail::ErasedKernel& Registry::named(std::string_view name) const {
  if (const auto entry = kernels_.find(name); entry != kernels_.end()) return *entry->second;
  if (const detail::ErasedKernel* builtin = detail::find_builtin(name)) return *builtin;
  throw InvalidArgument(fmt::format(
      "{}: the device has no such kernel; add it to the device's registry, or start its server with --plugin", name));
}

const detail::ErasedKernel& Registry::find(const detail::Signature& signature) const {
  const detail::ErasedKernel& kernel = named(signature.name);
  if (!std::ranges::equal(kernel.parameters, signature.parameters, &detail::Parameter::matches)) {
    const std::string called = describe(signature.parameters);
    if (called != describe(kernel.parameters)) {
      throw InvalidArgument(fmt::format("{}: called as ({}), but registered as ({})", signature.name, called,
                                        describe(kernel.parameters)));
    }
    const auto wrong = std::ranges::mismatch(kernel.parameters, signature.parameters, &detail::Parameter::matches).in1;
    throw InvalidArgument(fmt::format("{}: the struct of parameter {} has other members than the registered kernel's",
                                      signature.name, wrong - kernel.parameters.begin() + 1));
  }
  return kernel;
}

}  // namespace yoke
