// Tests the order in which `Team::wavefront` runs tiles.

#include <random>

#include "runtime/embedded.hpp"

namespace yoke::testing {
namespace {

using Shape = std::vector<IndexRange>;

/// Checks that each tile starts only after all tiles above it and to its left have completed, and that each runs once.
void expect_wavefront_order(Team& team, const Shape& shape) {
  std::size_t width = 0;
  for (const IndexRange& row : shape) width = std::max(width, row.end);
  // These are not atomic, so that ThreadSanitizer checks the ordering too.
  std::vector runs(shape.size(), std::vector<int>(width));
  std::vector<unsigned> owners(shape.size());

  const auto tile = [&](std::size_t row, std::size_t column, unsigned member) {
    for (std::size_t above = 0; above <= row; ++above) {
      const std::size_t end = std::min(shape[above].end, above == row ? column : column + 1);
      for (std::size_t left = shape[above].begin; left < end; ++left) {
        ASSERT_EQ(runs[above][left], 1) << "tile " << row << "," << column << " began before " << above << "," << left;
      }
    }
    if (column == shape[row].begin) owners[row] = member;
    EXPECT_EQ(member, owners[row]);
    ++runs[row][column];
  };
  team.wavefront(
      shape.size(), [&](std::size_t row) { return shape.at(row); }, tile);

  for (std::size_t row = 0; row < shape.size(); ++row) {
    for (std::size_t column = 0; column < width; ++column) {
      EXPECT_EQ(runs[row][column], column >= shape[row].begin && column < shape[row].end ? 1 : 0);
    }
  }
}

void expect_order_on_any_team(const std::vector<Shape>& shapes) {
  for (const unsigned size : {1, 2, 3, 5}) {
    on_team(size, [&](Team& team) {
      for (const Shape& shape : shapes) expect_wavefront_order(team, shape);
    });
  }
}

TEST(Wavefront, OrdersRectangles) {
  expect_order_on_any_team({{}, Shape(3, {0, 0}), Shape(1, {0, 9}), Shape(9, {0, 1}), Shape(13, {0, 11})});
}

TEST(Wavefront, OrdersRaggedBands) {
  std::mt19937 random(1);
  std::vector<Shape> bands(30);
  for (Shape& band : bands) {
    for (IndexRange row; band.size() < 12; band.push_back(row)) {
      row.end += random() % 4;
      row.begin = std::min(row.end, row.begin + random() % 4);
    }
  }
  expect_order_on_any_team(bands);
}

TEST(Wavefront, OrdersRowsThatAreEmptyOrMoveLeft) {
  expect_order_on_any_team({{{0, 9}, {0, 0}, {0, 9}, {0, 0}}, {{6, 9}, {3, 7}, {0, 9}, {0, 2}}});
}

TEST(Wavefront, RowsOverlap) {
  on_team(2, [](Team& team) {
    const Gate gate;
    team.wavefront(2, 2, [&](std::size_t row, std::size_t column, unsigned) {
      if (row + column != 1) return;
      arrive_at(gate.id());
      EXPECT_NO_THROW(gate.await_arrivals(2));
    });
  });
}

TEST(Wavefront, AFailedTileStopsAllThatDependOnIt) {
  const auto sweep = [](Team& team) {
    team.wavefront(10, 10, [](std::size_t row, std::size_t column, unsigned) {
      if (row == 4 && column == 5) throw BadInput("on purpose");
      EXPECT_TRUE(row < 4 || column < 5);
    });
  };
  for (const unsigned size : {1, 2, 3}) EXPECT_THAT([&] { on_team(size, sweep); }, throws<BadInput>("on purpose"));
}

}  // namespace
}  // namespace yoke::testing
