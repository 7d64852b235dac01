#pragma once

// The functions that run a loop's body on one CPU thread: a vectorised one for each instruction set, and a scalar one.
//
// GCC's vectoriser is sensitive to the shape of this code. After a change, run `make bench ONLY=simd`.

#include "yoke/grid/detail/arguments.hpp"

namespace yoke::grid::detail {

/// Buffers the contributions of a batch of points to one reduction. The loop over the points only stores them, so it
/// has no loop-carried dependence and can be vectorised. They are accumulated afterwards.
template <class Bound>
struct ContributionBatch {
  template <class Local>
  void store(Index point, const Local& local) {
    store(point, local, std::make_index_sequence<Bound::count>());
  }
  template <class Local, std::size_t... Element>
  void store([[maybe_unused]] Index point, [[maybe_unused]] const Local& local,
             std::index_sequence<Element...> /*elements*/) {
    ((values[Element][point] = local[Element]), ...);
  }

  template <class Record>
  void add_to(Record& record, Index points, Index flat_index) const {
    for (std::size_t element = 0; element != Bound::count; ++element) {
      add_all(record.template of<Bound>()[element], std::span(values[element].data(), points), flat_index);
    }
  }

  std::array<std::array<typename Bound::Accumulator::Value, batch_points>, Bound::count> values;
};

/// Returns the lambda for cores of a `YOKE_BODY`, or any other body as it is.
template <class Body>
const auto& host_part_of(const Body& body) {
  if constexpr (requires { body.on_cpu; }) {
    return body.on_cpu;
  } else {
    return body;
  }
}

/// The CPU handlers of one body. `Indexing` gives the body's indices, and `Slots` has one entry for each argument.
template <class Indexing, class Body, class... Slots>
struct CpuHandlers {
  using Record = ReductionRecord<Slots...>;
  using Descriptors = std::array<ArrayDescriptor, sizeof...(Slots)>;
  struct Batches : ContributionBatch<Slots>... {};

  template <std::size_t... Axis>
  static void call(const Body& body, const Point4& at, std::index_sequence<Axis...> /*axes*/,
                   [[maybe_unused]] Batches& batches, [[maybe_unused]] Index point, typename Slots::Local... locals) {
    body(Indexing::template index<Axis>(at)..., Slots::body_argument(locals)...);
    (static_cast<ContributionBatch<Slots>&>(batches).store(point, locals), ...);
  }

  /// Runs the body at the point (a, b, c, d). The parameters are all scalars or references, because the compiler would
  /// keep any other object in memory, with a copy for each lane.
  static void visit(const Body& body, Index a, Index b, Index c, Index d,
                    [[maybe_unused]] const Descriptors& descriptors, Batches& batches, Index point) {
    const Point4 at{a, b, c, d};
    call(body, at, std::make_index_sequence<Indexing::axes>(), batches, point,
         Slots::local(descriptors[Slots::position], at)...);
  }

  static void accumulate([[maybe_unused]] const Batches& batches, [[maybe_unused]] std::byte* record,
                         [[maybe_unused]] Index points, [[maybe_unused]] Index flat_index) {
    (static_cast<const ContributionBatch<Slots>&>(batches).add_to(*reinterpret_cast<Record*>(record), points,
                                                                  flat_index),
     ...);
  }

  /// Returns a descriptor whose checker is visibly null, so that the compiler removes the checks in `View`.
  static ArrayDescriptor unchecked(const ArrayDescriptor& descriptor) {
    return {descriptor.data, descriptor.offset, descriptor.strides};
  }

  static void run_vectorised(const void* erased_body, const LoopChunk& chunk,
                             [[maybe_unused]] const ArrayDescriptor* given, std::byte* record) {
    // Local copies let the compiler prove that the body's stores do not change them.
    const Body body = *static_cast<const Body*>(erased_body);
    const Descriptors descriptors{unchecked(given[Slots::position])...};
    for (Index row = 0; row < chunk.box.extent(2); ++row) {
      const Index c = chunk.index(2, row);
      const Index end = std::min(chunk.box.end[fastest_axis], c + chunk.band.end);
      const Index begin = std::max(chunk.box.begin[fastest_axis], c + chunk.band.begin);
      if constexpr (requires { host_part_of(body).is_staged; }) {
        static_assert(!Record::has_accumulators, "a staged body cannot have reductions");
        host_part_of(body).run_row(begin, end,
                                   [&]<class Stage>(const Stage& stage, Index from, Index to, bool prefetches) {
                                     CpuHandlers<Indexing, Stage, Slots...>::run_range(
                                         stage, chunk, c, from, to, prefetches ? end - begin : 0, descriptors, record);
                                   });
      } else {
        run_range(body, chunk, c, begin, end, end - begin, descriptors, record);
      }
    }
  }

  /// Runs a range of the row `c`, which has `row_points` in all. If that is 0, nothing is prefetched meanwhile.
  static void run_range(const Body& body, const LoopChunk& chunk, Index c, Index begin, Index end, Index row_points,
                        const Descriptors& descriptors, [[maybe_unused]] std::byte* record) {
    const Index a = chunk.box.begin[0];
    const Index b = chunk.box.begin[1];
    Prefetcher* const prefetcher = row_points > 0 ? chunk.prefetcher : nullptr;
    const Index max_points = prefetcher                 ? prefetcher->max_points
                             : Record::has_accumulators ? batch_points
                                                        : Band::unbounded;
    Batches batches;
    for (Index start = begin; start < end;) {
      const Index points = std::min(end - start, max_points);
      if (prefetcher) prefetcher->fetch(points, row_points);
      run_row_vectorised(body, a, b, c, start, points, descriptors, batches);
      if constexpr (Record::has_accumulators)
        accumulate(batches, record, points, chunk.flat_index_of({a, b, c, start}));
      start += points;
    }
  }

  static void run_row_vectorised(const Body& body, Index a, Index b, Index c, Index start, Index points,
                                 const Descriptors& descriptors, Batches& batches) {
#pragma omp simd
    for (Index point = 0; point < points; ++point) visit(body, a, b, c, start + point, descriptors, batches, point);
  }

  /// The scalar handler. It is used for checking, for dependences along the last axis, and on CPUs without AVX2.
  static void point_by_point(const void* erased_body, const LoopChunk& chunk,
                             [[maybe_unused]] const ArrayDescriptor* given, std::byte* record) {
    const Body& body = *static_cast<const Body*>(erased_body);
    const Descriptors descriptors{given[Slots::position]...};
    Batches batches;
    for (Index row = 0; row < chunk.box.extent(2); ++row) {
      for (Index step = 0; step < chunk.box.extent(3); ++step) {
        const Point4 at{chunk.box.begin[0], chunk.box.begin[1], chunk.index(2, row), chunk.index(3, step)};
        if (!chunk.band.has(at)) continue;
        visit(body, at[0], at[1], at[2], at[3], descriptors, batches, 0);
        if constexpr (Record::has_accumulators) accumulate(batches, record, 1, chunk.flat_index_of(at));
      }
    }
  }

#if defined(YOKE_GRID_POINT_BY_POINT)
  static LoopHandlers::OnCpu vectorised() { return point_by_point; }
#elif defined(__x86_64__)
  // `flatten` inlines the body and all that it calls, so they are compiled for each function's instruction set.
  __attribute__((flatten, target("avx2,fma"))) static void with_avx2(const void* body, const LoopChunk& chunk,
                                                                     const ArrayDescriptor* descriptors,
                                                                     std::byte* record) {
    run_vectorised(body, chunk, descriptors, record);
  }
  __attribute__((flatten, target("avx512f,avx512vl,avx512dq,avx512bw,fma"))) static void with_avx512(
      const void* body, const LoopChunk& chunk, const ArrayDescriptor* descriptors, std::byte* record) {
    run_vectorised(body, chunk, descriptors, record);
  }

  static LoopHandlers::OnCpu vectorised() {
    const VectorUnit unit = vector_unit();
    return unit == VectorUnit::avx512 ? with_avx512 : unit == VectorUnit::avx2 ? with_avx2 : point_by_point;
  }
#else
  __attribute__((flatten)) static void with_baseline(const void* body, const LoopChunk& chunk,
                                                     const ArrayDescriptor* descriptors, std::byte* record) {
    run_vectorised(body, chunk, descriptors, record);
  }

  static LoopHandlers::OnCpu vectorised() { return with_baseline; }
#endif
};

}  // namespace yoke::grid::detail
