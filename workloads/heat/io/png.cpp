// Draws one slice of a field as a PNG image.

#include <fmt/format.h>
#include <png.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "yoke/error.hpp"
#include "yoke/heat/files.hpp"

namespace yoke::heat {
namespace {

struct Picture {
  std::int64_t width;
  std::int64_t height;
  std::vector<double> values;
};

Picture cut_slice(Field& field, const Slice& slice) {
  const auto [nx, ny, nz] = field.size();
  const auto axis = static_cast<std::size_t>(slice.axis);
  if (const std::int64_t cells = std::array{nx, ny, nz}[axis]; slice.index < 0 || slice.index >= cells) {
    throw InvalidArgument(
        fmt::format("there is no slice {0}={1}; {0} goes from 0 to {2}", "xyz"[axis], slice.index, cells - 1));
  }
  std::vector<double> plane(nx * ny);
  if (slice.axis == Slice::Axis::z) {
    field.read_plane(slice.index, plane);
    return {nx, ny, std::move(plane)};
  }
  const bool is_across_x = slice.axis == Slice::Axis::x;
  Picture picture{is_across_x ? ny : nx, nz};
  for (std::int64_t z = 0; z < nz; ++z) {
    field.read_plane(z, plane);
    for (std::int64_t column = 0; column < picture.width; ++column) {
      picture.values.push_back(plane[is_across_x ? column * nx + slice.index : slice.index * nx + column]);
    }
  }
  return picture;
}

/// Appends the colour for a value from 0 to 1. The scale runs through the colours of glowing metal. Its lightness rises
/// steadily, so it is still readable in greyscale.
void append_colour(double fraction, std::vector<png_byte>& pixels) {
  constexpr std::array<std::array<double, 3>, 5> stops{
      {{0, 0, 0}, {80, 20, 120}, {200, 50, 70}, {250, 150, 20}, {255, 250, 190}}};
  const double position = std::isnan(fraction) ? 0 : std::clamp(fraction, 0.0, 1.0) * (stops.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(position), stops.size() - 2);
  for (std::size_t channel = 0; channel < 3; ++channel) {
    const double level =
        std::lerp(stops[stop][channel], stops[stop + 1][channel], position - static_cast<double>(stop));
    pixels.push_back(static_cast<png_byte>(std::lround(level)));
  }
}

}  // namespace

ColourRange write_png(Field& field, const Slice& slice, const Sink& sink) {
  const Picture picture = cut_slice(field, slice);
  const auto [least, greatest] = std::ranges::minmax(picture.values);
  std::vector<png_byte> pixels;
  for (const double value : picture.values) append_colour((value - least) / (greatest - least), pixels);

  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(picture.width),
                  .height = static_cast<png_uint_32>(picture.height),
                  .format = PNG_FORMAT_RGB};
  png_alloc_size_t size = 2 * pixels.size() + 4096;
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, nullptr) == 0) {
    throw IoError(fmt::format("cannot make a PNG of {} x {} pixels: {}", picture.width, picture.height, image.message));
  }
  sink(std::string_view(bytes).substr(0, size));
  return {least, greatest};
}

}  // namespace yoke::heat
