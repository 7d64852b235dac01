#include "frontend/intrinsics.hpp"

#include <sstream>

namespace yoke::dvmh {
namespace {

std::map<std::string, Intrinsic> intrinsic_table() {
  std::map<std::string, Intrinsic> table;
  const auto add = [&](Intrinsic kind, const char* names) {
    std::istringstream words(names);
    for (std::string name; words >> name;) table[name] = kind;
  };
  add(Intrinsic::elemental,
      "abs achar acos acosh aimag aint alog alog10 amax0 amax1 amin0 amin1 amod anint asin asinh atan atan2 atanh "
      "btest "
      "cabs ceiling char cmplx conjg cos cosh dabs dacos dasin datan datan2 dble dcmplx dconjg dcos dcosh ddim dexp "
      "dfloat dim dimag dint dlog dlog10 dmax1 dmin1 dmod dnint dprod dsign dsin dsinh dsqrt dtan dtanh erf erfc exp "
      "exponent float floor fraction gamma hypot iabs iachar iand ibclr ibits ibset ichar idim idint idnint ieor ifix "
      "index int ior ishft isign isnan len_trim log log10 log_gamma logical max max0 max1 merge min min0 min1 mod "
      "modulo "
      "nint not real scale shifta shiftl shiftr sign sin sinh sngl sqrt tan tanh");
  add(Intrinsic::transformational,
      "all any count cshift dot_product eoshift findloc matmul maxloc maxval minloc minval norm2 pack product reshape "
      "selected_int_kind selected_real_kind spread sum transfer transpose trim unpack");
  add(Intrinsic::inquiry,
      "bit_size digits epsilon huge kind lbound len precision range shape size sizeof storage_size tiny ubound");
  add(Intrinsic::status_inquiry, "allocated associated present");
  add(Intrinsic::address, "c_loc loc");
  add(Intrinsic::sequential, "exit execute_command_line flush irand ran rand random_number random_seed srand system");
  return table;
}

}  // namespace

Intrinsic intrinsic_kind(const Symbol& symbol) {
  static const std::map<std::string, Intrinsic> table = intrinsic_table();
  const bool is_declared = symbol.procedure != nullptr || symbol.definition || symbol.is_external || symbol.is_dummy;
  if (is_declared || !(symbol.is(Symbol::Kind::procedure) || symbol.is(Symbol::Kind::foreign))) return Intrinsic::none;
  const auto known = table.find(symbol.name);
  return known == table.end() ? Intrinsic::none : known->second;
}

}  // namespace yoke::dvmh
