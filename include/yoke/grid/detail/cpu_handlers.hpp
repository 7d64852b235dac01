#pragma once

// A loop on one core: once for each instruction set, and once point by point.

#include "yoke/grid/detail/arguments.hpp"

namespace yoke::grid::detail {

/// The contributions of a batch of points to one reduction. Storing them leaves the body's loop free to vectorise.
template <class Bound>
struct Batch {
  template <class Local>
  void keep(Index point, const Local& local) {
    keep(point, local, std::make_index_sequence<Bound::count>());
  }
  template <class Local, std::size_t... Element>
  void keep([[maybe_unused]] Index point, [[maybe_unused]] const Local& local,
            std::index_sequence<Element...> /*elements*/) {
    ((values[Element][point] = local[Element]), ...);
  }

  template <class Record>
  void add_to(Record& record, Index points, Index place) const {
    for (std::size_t element = 0; element != Bound::count; ++element) {
      add_all(record.template of<Bound>()[element], std::span(values[element].data(), points), place);
    }
  }

  std::array<std::array<typename Bound::Tally::Value, batch_points>, Bound::count> values;
};

template <class Indexing, class Body, class... Slots>
struct CpuHandlers {
  using Tallies = Record<Slots...>;
  using Frames = std::array<Frame, sizeof...(Slots)>;
  struct Batches : Batch<Slots>... {};

  template <std::size_t... Axis>
  static void call(const Body& body, const Point4& at, std::index_sequence<Axis...> /*axes*/,
                   [[maybe_unused]] Batches& batches, [[maybe_unused]] Index point, typename Slots::Local... locals) {
    body(Indexing::template index<Axis>(at)..., Slots::given(locals)...);
    (static_cast<Batch<Slots>&>(batches).keep(point, locals), ...);
  }

  /// It takes only numbers and references, since the compiler would keep anything else for each lane, in memory.
  static void visit(const Body& body, Index a, Index b, Index c, Index d, [[maybe_unused]] const Frames& frames,
                    Batches& batches, Index point) {
    const Point4 at{a, b, c, d};
    call(body, at, std::make_index_sequence<Indexing::axes>(), batches, point,
         Slots::local(frames[Slots::position], at)...);
  }

  static void tally([[maybe_unused]] const Batches& batches, [[maybe_unused]] std::byte* record,
                    [[maybe_unused]] Index points, [[maybe_unused]] Index place) {
    (static_cast<const Batch<Slots>&>(batches).add_to(*reinterpret_cast<Tallies*>(record), points, place), ...);
  }

  static Frame unguarded(const Frame& frame) { return {frame.data, frame.offset, frame.strides}; }

  static void in_vectors(const void* erased_body, const Piece& piece, [[maybe_unused]] const Frame* given,
                         std::byte* record) {
    // The compiler can see that no store changes these copies.
    const Body body = *static_cast<const Body*>(erased_body);
    const Frames frames{unguarded(given[Slots::position])...};
    const auto [a, b, first_row, first] = piece.box.begin;
    const Index most_points = piece.lookahead        ? Lookahead::most_points
                              : Tallies::has_tallies ? batch_points
                                                     : Band::unbounded;
    Batches batches;
    for (Index row = 0; row < piece.box.extent(2); ++row) {
      const Index c = piece.index(2, row);
      const Index end = std::min(piece.box.end[fastest_axis], c + piece.band.end);
      const Index begin = std::max(first, c + piece.band.begin);
      for (Index start = begin; start < end;) {
        const Index points = std::min(end - start, most_points);
        if (piece.lookahead) piece.lookahead->fetch(points, end - begin);
        row_in_vectors(body, a, b, c, start, points, frames, batches);
        if constexpr (Tallies::has_tallies) tally(batches, record, points, piece.place_of({a, b, c, start}));
        start += points;
      }
    }
  }

  static void row_in_vectors(const Body& body, Index a, Index b, Index c, Index start, Index points,
                             const Frames& frames, Batches& batches) {
#pragma omp simd
    for (Index point = 0; point < points; ++point) visit(body, a, b, c, start + point, frames, batches, point);
  }

  static void point_by_point(const void* erased_body, const Piece& piece, [[maybe_unused]] const Frame* given,
                             std::byte* record) {
    const Body& body = *static_cast<const Body*>(erased_body);
    const Frames frames{given[Slots::position]...};
    Batches batches;
    for (Index row = 0; row < piece.box.extent(2); ++row) {
      for (Index step = 0; step < piece.box.extent(3); ++step) {
        const Point4 at{piece.box.begin[0], piece.box.begin[1], piece.index(2, row), piece.index(3, step)};
        if (!piece.band.has(at)) continue;
        visit(body, at[0], at[1], at[2], at[3], frames, batches, 0);
        if constexpr (Tallies::has_tallies) tally(batches, record, 1, piece.place_of(at));
      }
    }
  }

#if defined(YOKE_GRID_POINT_BY_POINT)
  static Handlers::OnCpu vectorised() { return point_by_point; }
#elif defined(__x86_64__)
  // `flatten` brings the body, and all that it calls, under each function's instruction set.
  __attribute__((flatten, target("avx2,fma"))) static void with_avx2(const void* body, const Piece& piece,
                                                                     const Frame* frames, std::byte* record) {
    in_vectors(body, piece, frames, record);
  }
  __attribute__((flatten, target("avx512f,avx512vl,avx512dq,avx512bw,fma"))) static void with_avx512(
      const void* body, const Piece& piece, const Frame* frames, std::byte* record) {
    in_vectors(body, piece, frames, record);
  }

  static Handlers::OnCpu vectorised() {
    const VectorUnit unit = vector_unit();
    return unit == VectorUnit::avx512 ? with_avx512 : unit == VectorUnit::avx2 ? with_avx2 : point_by_point;
  }
#else
  __attribute__((flatten)) static void with_baseline(const void* body, const Piece& piece, const Frame* frames,
                                                     std::byte* record) {
    in_vectors(body, piece, frames, record);
  }

  static Handlers::OnCpu vectorised() { return with_baseline; }
#endif
};

}  // namespace yoke::grid::detail
