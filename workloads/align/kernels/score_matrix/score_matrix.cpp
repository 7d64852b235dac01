#include "kernels/score_matrix/score_matrix.hpp"

#include <algorithm>

#include "kernels/cancellable.hpp"

namespace yoke::align::kernels {

void fill_score_matrix(const Rules& rules, Codes query, Codes target, Team& team, Arena arena,
                       std::span<std::int32_t> cells) {
  constexpr std::size_t tile_rows = 32;
  constexpr std::size_t tile_columns = 1024;
  const std::size_t width = target.size() + 1;
  const std::int32_t floor = rules.mode == Mode::local ? 0 : INT32_MIN;
  auto* deletions = arena.take<std::int32_t>(query.size() + 1);  // E for the next column of each row
  auto* insertions = arena.take<std::int32_t>(width);            // F for the next row of each column

  cancellable_for(team, width, [&](std::size_t j) {
    cells[j] = static_cast<std::int32_t>(rules.top(j));
    insertions[j] = cells[j] - rules.open;
  });
  cancellable_for(team, query.size() + 1, [&](std::size_t i) {
    cells[i * width] = static_cast<std::int32_t>(rules.left(i));
    deletions[i] = cells[i * width] - rules.open;
  });
  if (target.empty()) return;

  const auto fill_tile = [&](std::size_t row, std::size_t column, unsigned /*member*/) {
    team.throw_if_cancelled();
    const std::size_t end_column = std::min((column + 1) * tile_columns, target.size());
    const std::int32_t open = rules.open;
    const std::int32_t extend = rules.extend;
    for (std::size_t i = row * tile_rows + 1; i <= std::min((row + 1) * tile_rows, query.size()); ++i) {
      const std::array<std::int32_t, table_codes>& scores = rules.scores[query[i - 1]];
      std::int32_t deletion = deletions[i];
      for (std::size_t j = column * tile_columns + 1; j <= end_column; ++j) {
        const std::int32_t diagonal = cells[(i - 1) * width + j - 1] + scores[target[j - 1]];
        const std::int32_t cell = std::max({diagonal, insertions[j], floor, deletion});
        cells[i * width + j] = cell;
        deletion = std::max(deletion - extend, cell - open);
        insertions[j] = std::max(insertions[j] - extend, cell - open);
      }
      deletions[i] = deletion;
    }
  };
  team.wavefront(divide_up(query.size(), tile_rows), divide_up(target.size(), tile_columns), fill_tile);
}

std::size_t score_matrix_scratch_bytes(std::size_t query_length, std::size_t target_length) {
  return Arena::footprint((query_length + 1) * sizeof(std::int32_t)) +
         Arena::footprint((target_length + 1) * sizeof(std::int32_t));
}

}  // namespace yoke::align::kernels
