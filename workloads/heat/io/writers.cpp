// Writes whole fields as .npy files for NumPy, and as .vti files for ParaView.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/npy_header.hpp"
#include "io/encoding.hpp"

namespace yoke::heat {

void write_npy(Field& field, Precision precision, const Sink& sink) {
  const Size size = field.size();
  sink(files::npy_header(fmt::format("<f{}", bytes_of(precision)), {size.nz, size.ny, size.nx}));
  write_planes(field, precision, sink);
}

void write_vti(Field& field, Precision precision, const std::array<double, 3>& spacing, double time, const Sink& sink) {
  const Size size = field.size();
  sink(fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64">
  <ImageData WholeExtent="{0}" Origin="0 0 0" Spacing="{1}">
    <FieldData>
      <DataArray type="Float64" Name="TimeValue" NumberOfTuples="1" format="ascii">{2}</DataArray>
    </FieldData>
    <Piece Extent="{0}">
      <PointData Scalars="temperature">
        <DataArray type="Float{3}" Name="temperature" format="appended" offset="0"/>
      </PointData>
    </Piece>
  </ImageData>
  <AppendedData encoding="raw">
_)",
                   fmt::format("0 {} 0 {} 0 {}", size.nx - 1, size.ny - 1, size.nz - 1), fmt::join(spacing, " "), time,
                   8 * bytes_of(precision)));
  const std::uint64_t bytes = size.nx * size.ny * size.nz * bytes_of(precision);
  sink({reinterpret_cast<const char*>(&bytes), sizeof(bytes)});
  write_planes(field, precision, sink);
  sink("\n  </AppendedData>\n</VTKFile>\n");
}

}  // namespace yoke::heat
