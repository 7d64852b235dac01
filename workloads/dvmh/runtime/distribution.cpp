#include "runtime/distribution.hpp"

#include <cmath>
#include <numeric>

#include "yoke/error.hpp"

namespace yoke::dvmh {
namespace {

/// Returns the first index after the fraction `before` of a range's weight.
Index cut_at(const Format& format, const Range& range, double before) {
  if (before >= 1 - 1e-12) return range.high + 1;
  double fraction = before;
  if (format.kind == Format::Kind::weights) {
    double weight = before * std::accumulate(format.numbers.begin(), format.numbers.end(), 0.0);
    std::size_t piece = 0;
    for (; piece + 1 < format.numbers.size() && weight >= format.numbers[piece] && weight > 0; ++piece)
      weight -= format.numbers[piece];
    if (weight > 0 || piece > 0)
      fraction = (static_cast<double>(piece) + (weight > 0 ? weight / format.numbers[piece] : 0)) /
                 static_cast<double>(format.numbers.size());
  }
  const Index unit =
      format.kind == Format::Kind::multiples ? std::max<Index>(static_cast<Index>(format.numbers[0]), 1) : 1;
  const auto length = static_cast<Index>(std::min(fraction, 1.0) * static_cast<double>(range.size()) + 1e-6);
  return range.low + length / unit * unit;
}

/// Returns the first index of block number `block` of `blocks`, where GEN_BLOCK gives the sizes. If it gives more than
/// there are blocks, neighbours are joined.
Index cut_by_sizes(const Format& format, const Range& range, std::size_t block, std::size_t blocks) {
  std::vector<Index> starts{0};
  for (const double size : format.numbers) {
    if (starts.back() < range.size())
      starts.push_back(std::min(starts.back() + static_cast<Index>(size), range.size()));
  }
  const std::size_t given = starts.size() - 1;
  return block == blocks ? range.size() : starts[given <= blocks ? std::min(block, given) : block * given / blocks];
}

/// Returns the dimensions that the axes of the grid of ranks cut, in the order of those axes.
std::vector<std::size_t> dimensions_to_cut(const Distribution& made, const Parts& parts) {
  std::vector<std::size_t> dimensions;
  for (std::size_t dimension = 0; dimension < made.formats.size(); ++dimension) {
    if (made.formats[dimension].kind != Format::Kind::whole) dimensions.push_back(dimension);
  }
  // The sizes of GEN_BLOCK refer to the axes in order. Otherwise the last dimensions are best, since their shadows are
  // contiguous, unless they are too short.
  const bool has_sizes = std::ranges::count(made.formats, Format::Kind::sizes, &Format::kind) > 0;
  while (dimensions.size() > parts.rank_grid.size()) {
    const auto last = made.whole[dimensions.back()].size();
    const bool is_short = last < 2 * std::ssize(parts.shares) && last < made.whole[dimensions[0]].size();
    dimensions.erase(has_sizes || is_short ? dimensions.end() - 1 : dimensions.begin());
  }
  return dimensions;
}

/// Returns the share of the ranks that come before position `place` along an axis, on which `stride` ranks lie between
/// neighbours.
double share_before(std::span<const double> rank_shares, std::size_t stride, std::size_t count, std::size_t place) {
  double share = 0;
  for (std::size_t rank = 0; rank < rank_shares.size(); ++rank)
    share += rank / stride % count < place ? rank_shares[rank] : 0;
  return share;
}

void check_numbers(const Format& format, const Range& range) {
  double total = 0;
  for (const double number : format.numbers) {
    // An array of sizes may be longer than the part of it that is set.
    if (format.kind == Format::Kind::sizes && total >= static_cast<double>(range.size())) return;
    if (!(number >= 0) || !std::isfinite(number))
      throw InvalidArgument("a size or a weight of its blocks is negative or not finite");
    total += number;
  }
}

}  // namespace

Distribution::Distribution(IndexBox space, std::vector<Format> own_formats, const Parts& parts)
    : whole(std::move(space)), formats(std::move(own_formats)) {
  formats.resize(whole.size());
  for (std::size_t dimension = 0; dimension < whole.size(); ++dimension)
    check_numbers(formats[dimension], whole[dimension]);
  std::vector<std::span<const double>> device_shares;
  std::vector<double> rank_shares;
  for (std::span<const double> rest = parts.shares; const std::size_t count : parts.device_counts) {
    device_shares.push_back(rest.first(count));
    rank_shares.push_back(std::accumulate(rest.begin(), rest.begin() + static_cast<std::ptrdiff_t>(count), 0.0));
    rest = rest.subspan(count);
  }
  const std::vector<std::size_t> dimensions = dimensions_to_cut(*this, parts);
  for (std::size_t rank = 0; rank < rank_shares.size(); ++rank) {
    IndexBox box = whole;
    std::size_t stride = 1;
    for (std::size_t axis = 0; axis < dimensions.size(); stride *= parts.rank_grid[axis++]) {
      const std::size_t count = axis + 1 == dimensions.size() ? rank_shares.size() / stride : parts.rank_grid[axis];
      const Format& format = formats[dimensions[axis]];
      const Range& range = whole[dimensions[axis]];
      const auto cut = [&](std::size_t place) {
        return format.kind == Format::Kind::sizes
                   ? cut_by_sizes(format, range, place, count)
                   : cut_at(format, range, share_before(rank_shares, stride, count, place));
      };
      box[dimensions[axis]] = {cut(rank / stride % count), cut(rank / stride % count + 1) - 1};
    }
    // A rank's devices divide its last cut dimension.
    double before = 0;
    for (const double share : device_shares[rank]) {
      IndexBox& own = boxes.emplace_back(box);
      if (dimensions.empty()) continue;
      const Format& format = formats[dimensions.back()];
      const Format even = format.kind == Format::Kind::multiples || rank_shares.size() == 1 ? format : Format{};
      const double after = before + (rank_shares[rank] > 0 ? share / rank_shares[rank] : 1);
      own[dimensions.back()] = {cut_at(even, box[dimensions.back()], before),
                                cut_at(even, box[dimensions.back()], after) - 1};
      before = after;
    }
  }
}

Alignment Alignment::identical(std::shared_ptr<Distribution> distribution) {
  Alignment made{std::move(distribution)};
  while (made.axes.size() < made.distribution->whole.size()) made.axes.push_back({made.axes.size(), 1});
  return made;
}

Alignment Alignment::followed_by(std::span<const AxisMap> maps) const {
  Alignment made = *this;
  for (AxisMap& axis : made.axes) {
    if (axis.is_everywhere || axis.factor == 0) continue;
    const AxisMap& inner = maps[axis.dimension];
    axis = {inner.dimension, axis.factor * inner.factor, axis.factor * inner.offset + axis.offset, inner.is_everywhere};
  }
  return made;
}

std::vector<IndexBox> Alignment::boxes_of(const IndexBox& whole) const {
  std::vector<IndexBox> boxes;
  for (const IndexBox& owned : distribution->boxes) {
    IndexBox& box = boxes.emplace_back(whole);
    bool has_any = !is_empty(owned) || (is_empty(distribution->whole) && boxes.size() == 1);
    for (std::size_t at = 0; at < axes.size() && !is_empty(owned); ++at) {
      const AxisMap& axis = axes[at];
      if (axis.is_everywhere) continue;
      const Range places{owned[at].low == 0 ? -far : owned[at].low - axis.offset,
                         owned[at].high == distribution->whole[at].high ? far : owned[at].high - axis.offset};
      if (axis.factor != 0) box[axis.dimension] = box[axis.dimension] & solutions_of(axis.factor, places);
      if (axis.factor == 0) has_any = has_any && places.low <= 0 && places.high >= 0;
    }
    if (!has_any || is_empty(box)) box.assign(whole.size(), Range{});
  }
  return boxes;
}

}  // namespace yoke::dvmh
