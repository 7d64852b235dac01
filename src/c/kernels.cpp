// The kernel, plugin and team functions of yoke.h. A kernel's C callbacks are wrapped in an `ErasedKernel`.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "c/handles.hpp"
#include "yoke/plugin.hpp"
#include "yoke/team.hpp"

struct YokeTeam {
  yoke::Team& team;
};

namespace yoke::c {
namespace {

/// A task's operands in the form that C callbacks take: sizes are in elements, and values are aligned copies.
class COperands {
 public:
  COperands(std::span<const detail::Parameter> parameters, std::span<const detail::Operand> erased) {
    for (std::size_t index = 0; index < erased.size(); ++index) {
      const std::size_t element_size = parameters[index].element_bytes;
      if (parameters[index].role == detail::Role::value) {
        std::copy_n(erased[index].data, element_size, values_[index].begin());
        operands_[index] = {values_[index].data(), 1};
      } else {
        operands_[index] = {erased[index].data, erased[index].size / element_size};
      }
    }
  }

  yoke_operand* data() { return operands_.data(); }

 private:
  /// Aligned for a value of any type.
  alignas(detail::max_value_bytes) std::array<detail::ValueBytes, detail::max_parameters> values_;
  std::array<yoke_operand, detail::max_parameters> operands_{};
};

std::vector<detail::Parameter> checked_parameters(std::string_view kernel, const int* codes, std::size_t count) {
  const auto refusal = [&](std::string_view cause) { return InvalidArgument(fmt::format("{}: {}", kernel, cause)); };
  if (count > detail::max_parameters) throw refusal("a kernel has at most 16 parameters");
  std::vector<detail::Parameter> parameters;
  for (std::size_t index = 0; index < count; ++index) {
    const detail::Parameter parameter = parameter_from(non_null(codes, "the list of parameters")[index]);
    if (parameter.role == detail::Role::result && index + 1 < count) throw refusal("a result must come last");
    if (parameter.role == detail::Role::value && parameter.element_bytes > detail::max_value_bytes) {
      throw refusal("a value has at most 64 bytes; use a table for more");
    }
    parameters.push_back(parameter);
  }
  return parameters;
}

detail::ErasedKernel wrap_kernel(const char* name, const std::vector<detail::Parameter>& parameters,
                                 yoke_plan_function plan, yoke_cpu_function cpu, void* context) {
  const auto make_plan = [=](std::span<detail::Operand> erased) {
    yoke_plan made{.max_threads = 1};
    if (plan) detail::call_checked([&] { return plan(COperands(parameters, erased).data(), &made, context); });
    return Plan{made.work, static_cast<unsigned>(std::min<std::size_t>(made.max_threads, any_threads)),
                made.scratch_bytes, made.scratch_bytes_per_thread, made.result_size};
  };
  const auto run = [=](Team& team, std::span<detail::Operand> erased) {
    YokeTeam handle{team};
    COperands operands(parameters, erased);
    detail::call_checked([&] { return cpu(&handle, operands.data(), context); });
    if (parameters.empty() || parameters.back().role != detail::Role::result) return;
    const std::size_t element_size = parameters.back().element_bytes;
    erased.back().size =
        std::min(erased.back().size / element_size, operands.data()[erased.size() - 1].size) * element_size;
  };
  return {.name = name, .parameters = parameters, .plan = make_plan, .cpu = run};
}

Registry& registry_of(yoke_registry* registry) {
  return *reinterpret_cast<Registry*>(non_null(registry, "the registry"));
}

}  // namespace

extern "C" {

YOKE_API yoke_status yoke_add_kernel(yoke_registry* registry, const char* name, const int* parameters,
                                     size_t parameter_count, yoke_plan_function plan, yoke_cpu_function cpu,
                                     void* context) {
  return as_status([&] {
    const auto checked = checked_parameters(non_null(name, "the kernel's name"), parameters, parameter_count);
    registry_of(registry).add_erased(wrap_kernel(name, checked, plan, non_null(cpu, "the kernel's function"), context));
  });
}

YOKE_API yoke_status yoke_load_plugin(yoke_registry* registry, const char* path) {
  return as_status([&] { load_plugin(non_null(path, "the path"), registry_of(registry)); });
}

YOKE_API int yoke_team_size(const yoke_team* team) { return team ? static_cast<int>(team->team.size()) : 0; }

YOKE_API void* yoke_team_scratch(const yoke_team* team) { return team ? team->team.scratch().data() : nullptr; }

YOKE_API void* yoke_member_scratch(const yoke_team* team, int member) {
  return member >= 0 && member < yoke_team_size(team) ? team->team.scratch(member).data() : nullptr;
}

YOKE_API yoke_status yoke_team_status(const yoke_team* team) {
  return as_status([&] { non_null(team, "the team")->team.throw_if_cancelled(); });
}

YOKE_API yoke_status yoke_parallel_for(yoke_team* team, size_t count, yoke_piece_function piece, void* context) {
  return as_status([&] {
    non_null(piece, "the function");
    const std::size_t members = non_null(team, "the team")->team.size();
    const auto boundary = [=](std::size_t member) {
      return count / members * member + std::min(member, count % members);
    };
    team->team.run([&](unsigned member) {
      if (boundary(member) < boundary(member + 1))
        piece(boundary(member), boundary(member + 1), static_cast<int>(member), context);
    });
  });
}
}

}  // namespace yoke::c
