#pragma once

namespace yoke::detail {

/// Detects that a handle was inherited through `fork`. The child has none of the parent's threads and may have
/// inherited a held lock, so an inherited handle must touch no shared state, not even in its destructor.
class ForkGuard {
 public:
  ForkGuard();

  bool inherited() const;
  /// Throws `InvalidOperation` if `inherited()`.
  void check() const;

 private:
  unsigned generation_;
};

}  // namespace yoke::detail
