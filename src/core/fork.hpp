#pragma once

namespace yoke::detail {

/// Remembers the process that made a handle. The child of a `fork` has none of the parent's threads and may have
/// inherited a held lock, so there the handle must touch nothing, not even to clean up.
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
