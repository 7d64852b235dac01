// Writes and reads checkpoints, in the format that docs/heat-formats.md describes. A change to the format needs a new
// version number, and a reader for the old version.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <vector>

#include "common/checkpoint_format.hpp"
#include "io/encoding.hpp"
#include "yoke/error.hpp"

namespace yoke::heat {
namespace {

using files::ByteInput, files::chars_of, files::Checksum, files::checksum_of;

constexpr files::CheckpointFormat checkpoint_format{"yoke heat", "YOKEHEAT", 2};

/// The bytes that follow the preamble in the file.
struct CheckpointHeader {
  std::array<std::int64_t, 3> size;
  std::int64_t steps_done;
  double diffusivity;
  std::array<double, 3> spacing;
  double time_step;
  std::uint8_t number_bytes;
  std::uint8_t stencil;
  std::uint8_t has_conductivity;
  std::uint8_t has_source;
  std::array<std::uint8_t, 6> faces;
  std::array<std::uint8_t, 6> origin;
  double latest_change = NAN;  // Version 1 ends before this field.
};
static_assert(sizeof(CheckpointHeader) == 96);

void write_checked(std::span<const char> bytes, const Sink& sink) {
  Checksum checksum = checksum_of(bytes);
  sink({bytes.data(), bytes.size()});
  sink({chars_of(checksum).data(), sizeof(checksum)});
}

[[noreturn]] void reject_damaged(const ByteInput& input) {
  throw BadInput(
      fmt::format("{} is damaged before byte {}; use an earlier checkpoint", input.origin(), input.offset()));
}

void read_checked(ByteInput& input, std::span<char> bytes) {
  Checksum checksum = 0;
  input.read(bytes);
  input.read(chars_of(checksum));
  if (checksum != checksum_of(bytes)) reject_damaged(input);
}

/// Reads one field of a checkpoint. The fields are stored in the order in which a solver loads them, so the input may
/// be a pipe.
class CheckpointField final : public Field {
 public:
  CheckpointField(std::shared_ptr<ByteInput> input, const CheckpointHeader& header, std::uint64_t first_offset,
                  std::uint64_t fields_before)
      : input_(std::move(input)),
        first_offset_(first_offset),
        size_{header.size[0], header.size[1], header.size[2]},
        type_{.bytes = header.number_bytes},
        planes_before_(fields_before * size_.nz) {}

  Size size() const override { return size_; }
  std::string name() const override { return input_->origin(); }

  void read_plane(std::int64_t z, std::span<double> values) override {
    check_plane(*this, z, values);
    std::vector<char> bytes(values.size() * type_.bytes);
    input_->seek(first_offset_ + (planes_before_ + z) * (bytes.size() + sizeof(Checksum)));
    read_checked(*input_, bytes);
    type_.decode(bytes, values);
  }

 private:
  std::shared_ptr<ByteInput> input_;
  std::uint64_t first_offset_;  // of the first plane of the file's first field
  Size size_;
  NumberType type_;
  std::uint64_t planes_before_;
};

CheckpointHeader read_header(ByteInput& input) {
  const std::uint32_t version = checkpoint_format.read_preamble(input);
  CheckpointHeader header{};
  read_checked(input, chars_of(header).first(version == 1 ? offsetof(CheckpointHeader, latest_change) : sizeof header));
  double cells = 1;
  for (const std::int64_t extent : header.size) cells *= static_cast<double>(extent);
  if (std::ranges::min(header.size) < 1 || cells > 0x1p56 || (header.number_bytes != 4 && header.number_bytes != 8) ||
      (header.stencil != 7 && (header.stencil != 11 || header.has_conductivity != 0)) ||
      std::ranges::max(header.faces) > 2) {
    reject_damaged(input);
  }
  return header;
}

}  // namespace

void write_checkpoint(const Problem& state, const Sink& sink) {
  const auto* temperature = std::get_if<std::shared_ptr<Field>>(&state.initial);
  const Physics physics = state.physics.value_or(Physics{.time_step = 1});
  if (!temperature || !physics.time_step) throw InvalidArgument("a checkpoint is made from a solver's state");
  CheckpointHeader header{{state.size.nx, state.size.ny, state.size.nz},
                          state.steps_done,
                          physics.diffusivity,
                          physics.spacing,
                          *physics.time_step,
                          static_cast<std::uint8_t>(bytes_of(state.precision)),
                          static_cast<std::uint8_t>(state.physics ? 7 : 11),
                          static_cast<std::uint8_t>(physics.conductivity != nullptr),
                          static_cast<std::uint8_t>(state.source != nullptr)};
  std::ranges::transform(state.faces, header.faces.begin(),
                         [](const Face& face) { return static_cast<std::uint8_t>(face.kind); });
  std::memcpy(header.origin.data(), &state.origin, header.origin.size());
  header.latest_change = state.latest_change.value_or(NAN);
  sink(checkpoint_format.preamble());
  write_checked(chars_of(header), sink);
  for (Field* field : {physics.conductivity.get(), temperature->get(), state.source.get()}) {
    if (field) write_planes(*field, state.precision, [&](std::string_view plane) { write_checked(plane, sink); });
  }
}

std::uint64_t fingerprint(const Problem& problem) {
  const auto* uniform = std::get_if<double>(&problem.initial);
  const Physics physics = problem.physics.value_or(Physics{.diffusivity = 0});
  std::string text = fmt::format("{} {} {} {} {} {} {} {} {}", problem.size.nx, problem.size.ny, problem.size.nz,
                                 bytes_of(problem.precision), problem.steps_done, uniform ? *uniform : 0,
                                 physics.diffusivity, fmt::join(physics.spacing, " "), physics.time_step.value_or(0));
  for (const Face& face : problem.faces)
    text +=
        fmt::format(" {}:{}", static_cast<int>(face.kind), face.temperature ? fmt::to_string(*face.temperature) : "");
  Checksum of_fields = 0;
  Field* initial = uniform ? nullptr : std::get<std::shared_ptr<Field>>(problem.initial).get();
  for (Field* field : {physics.conductivity.get(), initial, problem.source.get()}) {
    text += field ? " field" : " none";
    if (field)
      write_planes(*field, Precision::full, [&](std::string_view plane) { of_fields = checksum_of(plane, of_fields); });
  }
  return std::uint64_t{checksum_of(text, of_fields)} << 16 | of_fields >> 16 | 1;
}

Problem read_checkpoint(const std::string& path) {
  const auto input = std::make_shared<ByteInput>(path);
  const CheckpointHeader header = read_header(*input);
  Problem problem{.size = {header.size[0], header.size[1], header.size[2]},
                  .precision = header.number_bytes == 4 ? Precision::single : Precision::full,
                  .steps_done = header.steps_done};
  std::ranges::transform(header.faces, problem.faces.begin(),
                         [](std::uint8_t kind) { return Face{static_cast<Face::Kind>(kind)}; });
  std::memcpy(&problem.origin, header.origin.data(), header.origin.size());
  if (!std::isnan(header.latest_change)) problem.latest_change = header.latest_change;
  std::uint64_t fields = 0;
  const auto next_field = [&] { return std::make_shared<CheckpointField>(input, header, input->offset(), fields++); };
  if (header.stencil == 7) problem.physics = {header.diffusivity, header.spacing, header.time_step};
  if (header.has_conductivity != 0) problem.physics->conductivity = next_field();
  problem.initial = next_field();
  if (header.has_source != 0) problem.source = next_field();
  return problem;
}

}  // namespace yoke::heat
