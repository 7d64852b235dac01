// Reads NumPy's .npy files as fields.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "common/byte_input.hpp"
#include "common/text_input.hpp"
#include "io/encoding.hpp"
#include "text/numbers.hpp"
#include "yoke/error.hpp"

namespace yoke::heat {
namespace {

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr std::size_t max_header_bytes = 1 << 16;
constexpr double max_file_bytes = 0x1p60;

/// Reads and parses the file's header, which is a Python dictionary that describes the array.
class NpyHeader {
 public:
  explicit NpyHeader(files::ByteInput& input) : origin_(input.origin()) {
    std::string start(npy_magic.size() + 2, '\0');
    start.resize(input.read_some(start));
    if (start.empty()) reject("is empty");
    if (start.starts_with("PK")) reject("is a zip archive, as numpy.savez writes; save the one array with numpy.save");
    if (start.starts_with("YOKEHEAT")) reject("is a checkpoint; restart from it instead");
    if (!start.starts_with(npy_magic) || start.size() < npy_magic.size() + 2) {
      reject(fmt::format("is not a .npy file: it begins with {}; write it with numpy.save, and copy it as binary data",
                         files::excerpt(start)));
    }
    const int version = static_cast<unsigned char>(start[npy_magic.size()]);
    if (version < 1 || version > 3) reject(fmt::format("has version {} of NumPy's format; 1 to 3 are known", version));
    std::uint32_t length = 0;
    input.read({reinterpret_cast<char*>(&length), version == 1 ? 2U : 4U});
    if (length > max_header_bytes)
      reject(fmt::format("has a header of {} bytes; the limit is {}", length, max_header_bytes));
    text_.resize(length);
    input.read(text_);
    if (!text_.ends_with('\n')) reject("has a damaged header; was it copied as text?");
    std::erase(text_, ' ');
    std::ranges::replace(text_, '"', '\'');
  }

  NumberType type() const {
    const std::string_view value = value_of("descr");
    const std::string_view name = value.substr(1, value.find('\'', 1) - 1);
    NumberType type{.kind = '?'};
    if (value.starts_with('\'') && name.size() == 3 &&
        std::string_view("<>|=").find(name[0]) != std::string_view::npos) {
      type = {name[1], static_cast<std::size_t>(name[2] - '0'), name[0] == '>'};
    }
    if (type.is_known()) return type;
    reject(fmt::format("holds {}, not plain real numbers or integers; convert it with astype(float)",
                       value.starts_with('[') ? "records" : "values of the type " + files::excerpt(name)));
  }

  bool is_in_fortran_order() const { return value_of("fortran_order").starts_with("True"); }

  Size size() const {
    const std::string_view value = value_of("shape");
    std::string_view shape = value.substr(0, value.find(')') + 1);
    std::vector<std::int64_t> extents;
    for (std::size_t digit = 0; (digit = shape.find_first_of("0123456789")) != std::string_view::npos;) {
      const bool is_negative = shape.substr(0, digit).ends_with('-');
      shape.remove_prefix(digit);
      const std::optional<std::int64_t> extent = take_number<std::int64_t>(shape);
      if (!extent || is_negative) reject("has a damaged shape");
      extents.push_back(*extent);
    }
    if (extents.size() != 3)
      reject(fmt::format("has the shape ({}); it needs three axes, (nz, ny, nx)", fmt::join(extents, ", ")));
    if (std::ranges::min(extents) == 0)
      reject(fmt::format("has the shape ({}), and so no cell", fmt::join(extents, ", ")));
    double bytes = sizeof(double);
    for (const std::int64_t extent : extents) bytes *= static_cast<double>(extent);
    if (bytes > max_file_bytes)
      reject(fmt::format("has the shape ({}), which no file can hold", fmt::join(extents, ", ")));
    return {extents[2], extents[1], extents[0]};
  }

 private:
  std::string_view value_of(std::string_view key) const {
    const std::string label = fmt::format("'{}':", key);
    const std::size_t position = text_.find(label);
    if (position == std::string::npos) reject(fmt::format("has a damaged header, without '{}'", key));
    return std::string_view(text_).substr(position + label.size());
  }

  [[noreturn]] void reject(std::string_view problem) const { throw BadInput(fmt::format("{} {}", origin_, problem)); }

  const std::string& origin_;
  std::string text_;
};

/// A field that reads its planes from the file on demand.
class NpyField final : public Field {
 public:
  explicit NpyField(const std::string& path) : input_(path) {
    const NpyHeader header(input_);
    type_ = header.type();
    size_ = header.size();
    in_fortran_order_ = header.is_in_fortran_order();
    first_byte_ = input_.offset();
  }

  Size size() const override { return size_; }
  std::string name() const override { return input_.origin(); }

  void read_plane(std::int64_t z, std::span<double> values) override {
    check_plane(*this, z, values);
    plane_.resize(values.size() * type_.bytes);
    if (in_fortran_order_) {
      gather_fortran_plane(z);
    } else {
      input_.seek(first_byte_ + z * plane_.size());
      input_.read(plane_);
      if (z == size_.nz - 1) check_end();
    }
    type_.decode(plane_, values);
  }

 private:
  /// Collects a plane from an array in Fortran order. There z varies fastest, so each plane is spread over the whole
  /// file, which is therefore kept in memory.
  void gather_fortran_plane(std::int64_t z) {
    const std::size_t bytes = plane_.size() * size_.nz;
    // The header may overstate the size. Unless the file is known to be that long, grow only as the data arrives.
    if (input_.surely_has(bytes)) whole_.reserve(bytes);
    while (whole_.size() < bytes) {
      const std::size_t piece = std::min(bytes - whole_.size(), std::max(whole_.size(), std::size_t{1} << 20));
      whole_.reserve(whole_.size() + piece);
      whole_.resize(whole_.size() + piece);
      input_.read(std::span(whole_).last(piece));
      if (whole_.size() == bytes) check_end();
    }
    for (std::int64_t x = 0; x < size_.nx; ++x) {
      for (std::int64_t y = 0; y < size_.ny; ++y) {
        std::memcpy(&plane_[(y * size_.nx + x) * type_.bytes],
                    &whole_[((x * size_.ny + y) * size_.nz + z) * type_.bytes], type_.bytes);
      }
    }
  }

  /// Checks that nothing follows the array. Reading to the end also verifies a compressed file's checksum.
  void check_end() {
    char more = 0;
    if (input_.read_some({&more, 1}) == 0) return;
    throw BadInput(
        fmt::format("{} goes on after its array; it must hold only one, and be copied as binary data", name()));
  }

  files::ByteInput input_;
  NumberType type_;
  Size size_;
  bool in_fortran_order_ = false;
  std::uint64_t first_byte_ = 0;
  std::vector<char> plane_;
  std::vector<char> whole_;
};

}  // namespace

std::shared_ptr<Field> open_npy(const std::string& path) { return std::make_shared<NpyField>(path); }

}  // namespace yoke::heat
