#include "c/types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <mutex>
#include <vector>

#include "c/handles.hpp"
#include "core/signature_text.hpp"
#include "yoke/detail/layout.hpp"
#include "yoke/error.hpp"

namespace yoke::c {
namespace {

// A code is role * YOKE_IN + (kind + 1) * kind_unit + the element's size in bytes.
constexpr int kind_unit = YOKE_INT8 - 1;
/// The kind of a struct with a layout. Its code holds an index into `StructTable` in place of the size.
constexpr int stated_struct_kind = YOKE_STRUCT / kind_unit + 1;

/// The structs with a layout that this process has named.
class StructTable {
 public:
  struct Entry {
    detail::Parameter type;
    std::vector<yoke_type> members;  ///< Empty for a struct that is known only from a kernel's parameter.
  };

  static StructTable& instance() {
    static StructTable& table = *new StructTable;  // kernels may still run while the program exits
    return table;
  }

  yoke_type code_for(Entry entry) {
    const std::scoped_lock guard(mutex_);
    auto found = std::ranges::find_if(entries_, [&](const Entry& known) {
      return known.type == entry.type && (entry.members.empty() || known.members == entry.members);
    });
    if (found == entries_.end()) found = entries_.insert(found, std::move(entry));
    return stated_struct_kind * kind_unit + static_cast<int>(found - entries_.begin());
  }

  /// Returns the entry for a code without a role, or nothing if there is none.
  std::optional<Entry> find(int code) {
    const auto index = static_cast<std::size_t>(code % kind_unit);
    if (code / kind_unit != stated_struct_kind) return std::nullopt;
    const std::scoped_lock guard(mutex_);
    return index < entries_.size() ? std::optional(entries_[index]) : std::nullopt;
  }

 private:
  std::mutex mutex_;
  std::vector<Entry> entries_;
};

std::size_t alignment_of(yoke_type type) {
  const std::optional<StructTable::Entry> entry = StructTable::instance().find(type);
  if (!entry && parameter_from(type).kind != detail::ElementKind::other) return element_bytes(type);
  if (!entry || entry->members.empty())
    throw InvalidArgument("a struct's member must be a number, or a type from yoke_struct_type");
  std::size_t alignment = 1;
  for (const yoke_type member : entry->members) alignment = std::max(alignment, alignment_of(member));
  return alignment;
}

/// Adds the members of a struct that starts at `offset`, and returns the struct's size.
std::size_t add_members(detail::LayoutHash& hash, std::span<const yoke_type> members, std::size_t offset) {
  std::size_t used = 0;
  std::size_t alignment = 1;
  for (const yoke_type member : members) {
    alignment = std::max(alignment, alignment_of(member));
    used = detail::align_offset(used, alignment_of(member));
    if (const std::optional<StructTable::Entry> nested = StructTable::instance().find(member)) {
      add_members(hash, nested->members, offset + used);
    } else {
      hash.add(offset + used, parameter_from(member).kind, element_bytes(member));
    }
    used += element_bytes(member);
    if (used >= kind_unit) throw InvalidArgument("a struct must be smaller than 16 MiB");
  }
  return detail::align_offset(used, alignment);
}

}  // namespace

detail::Parameter parameter_from(int code) {
  const int role = code / YOKE_IN;
  const int kind = code % YOKE_IN / kind_unit;
  const auto bytes = static_cast<std::uint32_t>(code % kind_unit);
  if (const auto stated = StructTable::instance().find(code % YOKE_IN); stated && role <= YOKE_RESULT / YOKE_IN)
    return {static_cast<detail::Role>(role), stated->type.kind, stated->type.element_bytes, stated->type.layout};
  const bool is_number = kind >= 1 && kind <= 3 && std::has_single_bit(bytes) && bytes <= 8 && (kind < 3 || bytes >= 4);
  const bool is_struct = kind == YOKE_STRUCT / kind_unit && bytes > 0;
  if (role > YOKE_RESULT / YOKE_IN || !(is_number || is_struct)) {
    throw InvalidArgument(fmt::format("{:#x} stands for no type; use a constant such as YOKE_FLOAT64", code));
  }
  return {static_cast<detail::Role>(role), static_cast<detail::ElementKind>(kind - 1), bytes};
}

std::size_t element_bytes(yoke_type type) {
  const detail::Parameter element = parameter_from(type);
  if (element.role == detail::Role::value) return element.element_bytes;
  throw InvalidArgument(fmt::format("{} is a parameter, where only a type is needed", describe(element)));
}

std::string type_name(yoke_type type) {
  const detail::Parameter element = parameter_from(type);
  return element.layout == 0 ? describe(element)
                             : fmt::format("{} with the layout {}", describe(element), element.layout);
}

std::span<const std::byte> host_bytes(yoke_type type, const void* elements, std::size_t size) {
  const std::size_t element_size = element_bytes(type);
  if (!elements && size > 0) throw InvalidArgument("the elements are null");
  if (size > std::numeric_limits<std::ptrdiff_t>::max() / element_size) {
    throw InvalidArgument(fmt::format("no array has {} elements", size));
  }
  return {static_cast<const std::byte*>(elements), size * element_size};
}

bool are_alike(yoke_type a, yoke_type b) { return a == b || parameter_from(a).matches(parameter_from(b)); }

yoke_type type_of(const detail::Parameter& parameter) {
  if (parameter.layout != 0)
    return StructTable::instance().code_for(
        {{detail::Role::value, parameter.kind, parameter.element_bytes, parameter.layout}});
  return (static_cast<int>(parameter.kind) + 1) * kind_unit + static_cast<int>(parameter.element_bytes);
}

extern "C" YOKE_API yoke_status yoke_struct_type(const yoke_type* members, size_t member_count, yoke_type* type) {
  return as_status([&] {
    *non_null(type, "the place for the type") = 0;
    if (member_count == 0) throw InvalidArgument("a struct needs at least one member");
    const std::span listed(non_null(members, "the list of members"), member_count);
    detail::LayoutHash hash;
    const auto bytes = static_cast<std::uint32_t>(add_members(hash, listed, 0));
    *type = StructTable::instance().code_for(
        {{detail::Role::value, detail::ElementKind::other, bytes, hash.value()}, {listed.begin(), listed.end()}});
  });
}

}  // namespace yoke::c
