#include "runtime/record_layout.hpp"

#include <bit>

namespace yoke::dvmh {
namespace {

std::size_t number_bytes(const HostArray& variable) {
  return variable.element_bytes / (variable.type == Descriptor::complex ? 2 : 1);
}
bool is_floating(const HostArray& variable) {
  return variable.type == Descriptor::real || variable.type == Descriptor::complex;
}

Operation operation_named(std::string_view name) {
  static constexpr std::array<std::string_view, 11> names{"sum", "product", "max",   "min",    "and",   "or",
                                                          "eqv", "neqv",    "terms", "maxloc", "minloc"};
  return static_cast<Operation>(std::ranges::find(names, name.substr(0, name.find('_'))) - names.begin());
}

template <class Test>
bool any_reduction(const LoopCall& call, const Test& test) {
  for (std::size_t at = 0; at < call.arguments.size(); ++at) {
    const ArgumentUsage& usage = call.site->usages[at];
    if (usage.kind == ArgumentUsage::Kind::reduction && test(call.arguments[at].host, operation_named(usage.operation)))
      return true;
  }
  return false;
}

/// Copies the elements of a location that the body has assigned.
void store_location(const std::byte* found, const HostArray& location) {
  for (std::size_t at = 0; at < location.bytes().size(); at += location.element_bytes) {
    const std::span element(found + at, location.element_bytes);
    if (std::ranges::count(element, std::byte{unassigned_byte}) < std::ssize(element))
      std::ranges::copy(element, location.data + at);
  }
}

}  // namespace

bool RecordLayout::can_reduce(const LoopCall& call) {
  return !any_reduction(call,
                        [](const HostArray& variable, Operation /*operation*/) { return number_bytes(variable) > 8; });
}

bool RecordLayout::is_rounded(const LoopCall& call) {
  return any_reduction(call, [](const HostArray& variable, Operation operation) {
    return is_floating(variable) && operation <= Operation::product;
  });
}

RecordLayout::RecordLayout(const LoopCall& call, bool in_place) : call_(call) {
  for (std::size_t at = 0; at < call.arguments.size(); ++at) {
    const ArgumentUsage& usage = call.site->usages[at];
    if (usage.kind == ArgumentUsage::Kind::reduction && (!in_place || usage.operation == "terms")) add(at);
  }
}

std::size_t RecordLayout::reserve(std::size_t bytes) {
  if (initial_.empty()) initial_.assign(record_header_bytes, std::byte{1});
  const std::size_t offset = initial_.size();
  initial_.resize(offset + (bytes + 15) / 16 * 16);
  return offset;
}

void RecordLayout::add(std::size_t argument) {
  const HostArray& variable = call_.arguments[argument].host;
  const std::string& name = call_.site->usages[argument].operation;
  const std::size_t bytes = number_bytes(variable);
  const auto type = static_cast<NumberType>(std::countr_zero(bytes) + (is_floating(variable) ? 2 : 0));
  ReductionSlot slot{operation_named(name), type, variable.type == Descriptor::complex, name.ends_with("_last"),
                     variable.bytes().size() / bytes};
  if (slot.operation == Operation::terms) {
    slot.state = reserve(slot.numbers * sizeof(grid::detail::RealSum));
    slot.work = reserve(slot.work_bytes = variable.element_bytes);
  } else if (slot.locates()) {
    const std::size_t location_bytes = call_.arguments[argument + 1].host.bytes().size();
    slot.work_bytes = 16 + location_bytes;
    slot.state = reserve(16 + slot.work_bytes);
    slot.work = reserve(slot.work_bytes);
    std::ranges::copy(variable.bytes(), &initial_[slot.work]);
    std::fill_n(initial_.data() + slot.work + 16, location_bytes, std::byte{unassigned_byte});
  } else {
    slot.state = slot.work = reserve(variable.bytes().size());
    std::byte* start = initial_.data() + slot.state;
    // Counting the old value again changes nothing in a maximum, a minimum, an AND or an OR.
    if (slot.operation >= Operation::max && slot.operation <= Operation::any)
      std::ranges::copy(variable.bytes(), start);
    const bool starts_at_one = slot.operation == Operation::product || slot.operation == Operation::eqv;
    with_type(type, [&](auto zero) {
      for (std::size_t at = 0; starts_at_one && at < slot.numbers; at += slot.is_complex ? 2 : 1)
        reinterpret_cast<decltype(zero)*>(start)[at] = 1;
    });
  }
  slots_.push_back(slot);
  arguments_.push_back(argument);
}

void RecordLayout::apply(std::byte* record) const {
  for (std::size_t at = 0; at < slots_.size() && record[0] != std::byte{0}; ++at) {
    const ReductionSlot& slot = slots_[at];
    const HostArray& variable = call_.arguments[arguments_[at]].host;
    if (slot.operation == Operation::terms) {
      for (std::size_t part = 0; part < slot.numbers; ++part) {
        if (slot.type == NumberType::float32)
          slot.sums_in(record)[part].apply_to(reinterpret_cast<float*>(variable.data)[part]);
        if (slot.type == NumberType::float64)
          slot.sums_in(record)[part].apply_to(reinterpret_cast<double*>(variable.data)[part]);
      }
    } else if (!slot.locates()) {
      slot.combine(variable.data, record + slot.state);
    } else if (*reinterpret_cast<const Index*>(record + slot.state) > 0) {
      std::copy_n(record + slot.state + 16, variable.element_bytes, variable.data);
      store_location(record + slot.state + 32, call_.arguments[arguments_[at] + 1].host);
    }
  }
}

}  // namespace yoke::dvmh
