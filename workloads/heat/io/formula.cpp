// Implements `field_of`: a field whose values come from a function of the cell's indices.

#include "io/encoding.hpp"

namespace yoke::heat {
namespace {

class FormulaField final : public Field {
 public:
  FormulaField(const Size& size, Formula formula) : size_(size), formula_(std::move(formula)) {}

  Size size() const override { return size_; }
  std::string name() const override { return "a formula's field"; }

  void read_plane(std::int64_t z, std::span<double> values) override {
    check_plane(*this, z, values);
    for (std::int64_t y = 0; y < size_.ny; ++y) {
      for (std::int64_t x = 0; x < size_.nx; ++x) values[y * size_.nx + x] = formula_(x, y, z);
    }
  }

 private:
  Size size_;
  Formula formula_;
};

}  // namespace

std::shared_ptr<Field> field_of(const Size& size, Formula formula) {
  return std::make_shared<FormulaField>(size, std::move(formula));
}

}  // namespace yoke::heat
