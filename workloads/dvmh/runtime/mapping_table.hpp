#pragma once

// The arrays and templates that have a mapping. An array is known by the address of its host's copy.

#include <map>
#include <optional>

#include "runtime/distributed_array.hpp"
#include "runtime/subscripts.hpp"

namespace yoke::dvmh {

struct TemplateEntry {
  IndexBox bounds;
  std::optional<Alignment> alignment;
  Index id = 0;
};

/// What a directive names: an array, or else a template.
struct Mappable {
  const IndexBox& bounds() const { return entry ? entry->bounds : array.bounds; }

  HostArray array;
  TemplateEntry* entry = nullptr;
};

/// Returns how the `subscripts` of a target with these `bounds` place the indices of `context`. A subscript that is not
/// linear in one index places them with every owner. `origins` are subtracted from the indices.
std::vector<AxisMap> axis_maps(std::span<const Expr> subscripts, const IndexBox& bounds,
                               const SubscriptContext& context, const IndexBox& indices,
                               std::span<const Index> origins);

class MappingTable {
 public:
  static MappingTable& get();

  /// Returns the distributed array that has this address and shape, or null.
  DistributedArray* find(const HostArray& array);
  /// Returns the one that holds this address, or null.
  DistributedArray* find_around(const std::byte* address);
  void release(const HostArray& array);

  /// Returns the template of that key. It loses its mapping if `bounds` are given and are new.
  TemplateEntry& template_named(std::string_view key, const IndexBox* bounds = nullptr);

  /// Returns null for something without a mapping.
  const Alignment* alignment_of(const Mappable& subject);
  /// Gives something a mapping, or a new one. `shadow_widths` count only for the first.
  void map(const std::string& name, const Mappable& subject, Alignment alignment, std::vector<Index> shadow_widths);
  /// Replaces a distribution, and moves all that is aligned with it.
  void redistribute(const std::shared_ptr<Distribution>& distribution, Distribution replacement);

  /// A procedure with a mapped dummy calls these on entry and on exit, in nested pairs.
  void enter(const HostArray& dummy);
  void leave();

 private:
  struct OpenDummy {
    HostArray dummy;
    bool was_mapped;
    bool was_expected;
    const std::byte* exposed;  ///< The array of which the dummy is only a part, or has another shape.
  };

  std::map<const std::byte*, DistributedArray> arrays_;
  std::map<std::string, TemplateEntry, std::less<>> templates_;
  std::vector<OpenDummy> open_dummies_;
};

}  // namespace yoke::dvmh
