// Collects the `PassPeaks` of the lanes kernel. This file is included once for each instruction set.

#if defined(YOKE_ALIGN_PEAK_TRACKER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef YOKE_ALIGN_PEAK_TRACKER_INL
#undef YOKE_ALIGN_PEAK_TRACKER_INL
#else
#define YOKE_ALIGN_PEAK_TRACKER_INL
#endif

#include "kernels/lanes/lanes.hpp"
#include "kernels/simd_tools-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace yoke::align::kernels::HWY_NAMESPACE {

/// Follows each lane's best score down one pass, with the first and the last block of rows that reach it.
template <class T>
class PeakTracker {
 public:
  /// The elements that one pass takes in the record.
  static constexpr std::size_t entries = PassPeaks::field_count * lanes_of<T>;

  /// `zero` is the lane value that represents a score of zero.
  explicit PeakTracker(std::int32_t zero) : zero_(zero) { fields_[PassPeaks::score_field].fill(static_cast<T>(zero)); }

  /// Takes the best scores of the next block of rows.
  HWY_INLINE void add_block(Vector<T> best) {
    const Vector<T> block = splat<T>(blocks_++);
    const Vector<T> peak = load(PassPeaks::score_field);
    store(PassPeaks::first_block_field, hn::IfThenElse(hn::Gt(best, peak), block, load(PassPeaks::first_block_field)));
    store(PassPeaks::last_block_field, hn::IfThenElse(hn::Lt(best, peak), load(PassPeaks::last_block_field), block));
    store(PassPeaks::score_field, hn::Max(best, peak));
  }

  /// Writes the pass's entries to `record`, and returns its best scores.
  HWY_INLINE Vector<T> finish(std::uint16_t* HWY_RESTRICT record) const {
    for (std::size_t field = 0; field < PassPeaks::field_count; ++field) {
      const std::int32_t zero = field == PassPeaks::score_field ? zero_ : 0;
      for (const T value : fields_[field]) *record++ = static_cast<std::uint16_t>(value - zero);
    }
    return load(PassPeaks::score_field);
  }

 private:
  HWY_INLINE Vector<T> load(PassPeaks::Field field) const { return hn::Load(Tag<T>(), fields_[field].data()); }
  HWY_INLINE void store(PassPeaks::Field field, Vector<T> value) { hn::Store(value, Tag<T>(), fields_[field].data()); }

  // These stay in memory, because the kernel's inner loop needs all registers.
  HWY_ALIGN std::array<std::array<T, lanes_of<T>>, PassPeaks::field_count> fields_{};
  std::int32_t zero_;
  std::int32_t blocks_ = 0;
};

}  // namespace yoke::align::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
