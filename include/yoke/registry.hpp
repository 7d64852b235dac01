#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "yoke/detail/erased.hpp"
#include "yoke/export.h"
#include "yoke/kernel.hpp"

namespace yoke {

/// The functions that implement a kernel. `cpu` takes a `Team&` first, and `cuda` a `cuda::Context&`. The kernel's
/// parameters reach the functions as these types:
///
///     parameter           plan                  cpu, cuda
///     T                   T                     T
///     In<T>               Extent                std::span<const T>
///     Out<T>, InOut<T>    Extent                std::span<T>
///     Table<T>            std::span<const T>    std::span<const T>
///     Result<T>           (nothing)             Result<T>
///
/// A task fails if the kernel has no function for the device's kind. Many threads may call each function at once.
template <class... Parameters>
struct Implementation {
  using PlanFunction = typename Kernel<Parameters...>::Callable::PlanFunction;
  template <class Runner>
  using Function = std::function<void(
      Runner&, decltype(detail::Passing<Parameters>::for_kernel(std::declval<detail::Operand&>()))...)>;

  /// Validates the arguments, throwing `InvalidArgument`, and returns the resources that the task needs. If it is
  /// empty, the task gets one thread and no scratch memory.
  PlanFunction plan;
  /// Runs the task on a team of CPU threads.
  Function<Team> cpu;
  /// Runs on the host and enqueues the task's work on a GPU: see `yoke/cuda.hpp`.
  Function<yoke::cuda::Context> cuda;
  /// If set, replaces `plan` on a GPU, where a task may need a different amount of scratch memory.
  PlanFunction cuda_plan;
};

/// The kernels that a device can run, by name. A device copies the registry when it opens, so add all kernels first.
class YOKE_API Registry {
 public:
  /// Registers the implementation of `kernel`.
  ///
  /// Throws `InvalidArgument` if there is neither a `cpu` nor a `cuda` function, or if the name is taken or invalid. A
  /// name has 1 to 255 letters, digits and characters of "._-", and must not begin with "yoke.".
  template <class... Parameters>
  void add(const Kernel<Parameters...>& kernel, std::type_identity_t<Implementation<Parameters...>> implementation) {
    add_erased({.name = std::string(kernel.name),
                .parameters = {kernel.parameters.begin(), kernel.parameters.end()},
                .plan = erase_plan<Parameters...>(std::move(implementation.plan)),
                .cpu = erase<Team, Parameters...>(std::move(implementation.cpu)),
                .cuda = erase<cuda::Context, Parameters...>(std::move(implementation.cuda)),
                .cuda_plan = erase_plan<Parameters...>(std::move(implementation.cuda_plan))});
  }

  /// Returns true if a kernel of this name has been added.
  bool has(std::string_view name) const { return kernels_.contains(name); }
  /// Returns the names of the kernels that have been added.
  std::vector<std::string> names() const;

  // The functions below take and return type-erased kernels. Devices and language bindings use them.

  /// Registers `kernel`, and throws as `add` does.
  void add_erased(detail::ErasedKernel kernel);
  /// Returns the registered or built-in kernel of this name. Throws `InvalidArgument` if there is none.
  const detail::ErasedKernel& named(std::string_view name) const;
  /// Like `named`, but also throws if the kernel's parameters differ from those of `signature`.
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
      call<Parameters...>(run, runner, operands, std::index_sequence_for<Parameters...>{});
    };
  }

  /// Calls `run` with the operands as typed arguments. nvcc 12.6 cannot compile this as a template lambda.
  template <class... Parameters, class Function, class Runner, std::size_t... I>
  static void call(const Function& run, Runner& runner, [[maybe_unused]] Operands operands,
                   std::index_sequence<I...> /*indices*/) {
    run(runner, detail::Passing<Parameters>::for_kernel(operands[I])...);
  }

  /// Orders names by length first, because most differ in length and that comparison is cheaper.
  struct ShorterFirst {
    bool operator()(std::string_view a, std::string_view b) const {
      return a.size() != b.size() ? a.size() < b.size() : a < b;
    }
  };

  std::map<std::string_view, std::shared_ptr<const detail::ErasedKernel>, ShorterFirst> kernels_;
};

}  // namespace yoke
