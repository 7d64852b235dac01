#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

#include "yoke/detail/erased.hpp"
#include "yoke/export.h"
#include "yoke/kernel.hpp"

namespace yoke {

/// A kernel's functions. Each parameter reaches them as:
///
///     parameter           plan                  cpu, cuda
///     T                   T                     T
///     In<T>               Extent                std::span<const T>
///     Out<T>, InOut<T>    Extent                std::span<T>
///     Table<T>            std::span<const T>    std::span<const T>
///     Result<T>           (nothing)             Result<T>
///
/// A device refuses a kernel that has no function for its kind.
template <class... Parameters>
struct Implementation {
  using PlanFunction = typename Kernel<Parameters...>::Callable::PlanFunction;
  template <class Runner>
  using Function = std::function<void(
      Runner&, decltype(detail::Passing<Parameters>::for_kernel(std::declval<detail::Operand&>()))...)>;

  /// Checks the arguments, throwing `InvalidArgument`, and says what the task needs. Without one, a task needs one
  /// thread and no memory.
  PlanFunction plan;
  Function<Team> cpu;
  /// Runs on the host, and launches on the GPU: see `yoke/cuda.hpp`.
  Function<yoke::cuda::Context> cuda;
  /// Takes the place of `plan` on a GPU, where a task may need other scratch memory.
  PlanFunction cuda_plan;
};

/// The kernels that a device can run. A device takes a copy when it opens.
class YOKE_API Registry {
 public:
  /// Throws `InvalidArgument` if the name is taken, begins with "yoke.", or is not up to 255 letters, digits and "._-".
  template <class... Parameters>
  void add(const Kernel<Parameters...>& kernel, std::type_identity_t<Implementation<Parameters...>> implementation) {
    add_erased({.name = std::string(kernel.name),
                .parameters = {kernel.parameters.begin(), kernel.parameters.end()},
                .plan = erase_plan<Parameters...>(std::move(implementation.plan)),
                .cpu = erase<Team, Parameters...>(std::move(implementation.cpu)),
                .cuda = erase<cuda::Context, Parameters...>(std::move(implementation.cuda)),
                .cuda_plan = erase_plan<Parameters...>(std::move(implementation.cuda_plan))});
  }

  bool has(std::string_view name) const { return kernels_.contains(name); }

  // The untyped forms, for devices and for other languages.

  void add_erased(detail::ErasedKernel kernel);
  /// Throws `InvalidArgument` if no kernel has this name.
  const detail::ErasedKernel& named(std::string_view name) const;
  /// Likewise, and if its parameters differ.
  const detail::ErasedKernel& find(const detail::Signature& signature) const;

 private:
  using Operands = std::span<detail::Operand>;

  template <class... Parameters, class Function>
  static std::function<Plan(Operands)> erase_plan(Function plan) {
    if (!plan) return nullptr;
    return
        [plan = std::move(plan)](Operands operands) { return Kernel<Parameters...>::Callable::plan(plan, operands); };
  }

  template <class Runner, class... Parameters, class Function>
  static std::function<void(Runner&, Operands)> erase(Function run) {
    if (!run) return nullptr;
    return [run = std::move(run)](Runner& runner, Operands operands) {
      [&]<std::size_t... I>(std::index_sequence<I...>) {
        run(runner, detail::Passing<Parameters>::for_kernel(operands[I])...);
      }
      (std::index_sequence_for<Parameters...>{});
    };
  }

  /// Most names differ in length, which is quicker to compare.
  struct ShorterFirst {
    bool operator()(std::string_view a, std::string_view b) const {
      return a.size() != b.size() ? a.size() < b.size() : a < b;
    }
  };

  std::map<std::string_view, std::shared_ptr<const detail::ErasedKernel>, ShorterFirst> kernels_;
};

}  // namespace yoke
