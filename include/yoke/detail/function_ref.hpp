#pragma once

#include <type_traits>
#include <utility>

namespace yoke::detail {

template <class Signature>
class FunctionRef;

/// A non-owning reference to a callable, for use as a function parameter. Unlike `std::function`, it never allocates.
template <class R, class... Args>
class FunctionRef<R(Args...)> {
 public:
  template <class F, class = std::enable_if_t<std::is_invocable_r_v<R, const F&, Args...>>>
  FunctionRef(const F& callable)
      : callable_(&callable),
        call_([](const void* f, Args... args) -> R { return (*static_cast<const F*>(f))(std::move(args)...); }) {}

  R operator()(Args... args) const { return call_(callable_, std::move(args)...); }

 private:
  const void* callable_;
  R (*call_)(const void*, Args...);
};

}  // namespace yoke::detail
