#pragma once

#include <parasail.h>

#include <array>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace yoke::bench {

/// Selects parasail's functions for local alignment: a family, such as "scan", and the first integer width to try.
struct ParasailMethod {
  std::string family;
  int first_bits = 0;

  std::string name() const { return "parasail sw_" + family + "_" + std::to_string(first_bits); }
};

/// Returns the method that serves as the reference, because it agrees with Biopython on all test data.
inline ParasailMethod parasail_reference() { return {"scan", 32}; }

inline std::vector<ParasailMethod> parasail_methods(std::initializer_list<const char*> families) {
  std::vector<ParasailMethod> methods;
  for (const char* family : families) {
    for (const int bits : {16, 8, 32}) methods.push_back({family, bits});
  }
  return methods;
}

/// Scores local alignments with one of parasail's methods. If a score saturates, it tries again at twice the width.
class Parasail {
 public:
  Parasail(const ParasailMethod& method, const parasail_matrix_t* matrix, int open, int extend)
      : matrix_(matrix), open_(open), extend_(extend) {
    for (int bits = method.first_bits; bits <= 32; bits *= 2) {
      const std::string name = "sw_" + method.family + "_" + std::to_string(bits);
      if (method.family.ends_with("profile")) {
        widths_.push_back({nullptr, parasail_lookup_pfunction(name.c_str()), parasail_lookup_pcreator(name.c_str())});
      } else {
        widths_.push_back({parasail_lookup_function(name.c_str())});
      }
      if (!widths_.back().align && !widths_.back().align_profile) throw std::runtime_error("parasail has no " + name);
    }
  }

  void set_query(std::string_view query) {
    query_ = query;
    for (Width& width : widths_) width.profile.reset();
  }

  int score(std::string_view target) {
    const int query_length = static_cast<int>(query_.size());
    const int target_length = static_cast<int>(target.size());
    for (Width& width : widths_) {
      if (width.make_profile && !width.profile)
        width.profile.reset(width.make_profile(query_.data(), query_length, matrix_));
      const Result result(
          width.profile
              ? width.align_profile(width.profile.get(), target.data(), target_length, open_, extend_)
              : width.align(query_.data(), query_length, target.data(), target_length, open_, extend_, matrix_),
          parasail_result_free);
      if (parasail_result_is_saturated(result.get()) != 0) continue;
      if (parasail_result_is_trace(result.get()) != 0) {
        parasail_cigar_free(parasail_result_get_cigar(result.get(), query_.data(), query_length, target.data(),
                                                      target_length, matrix_));
      }
      return parasail_result_get_score(result.get());
    }
    throw std::runtime_error("parasail saturated at every width");
  }

 private:
  using Result = std::unique_ptr<parasail_result_t, decltype(&parasail_result_free)>;

  /// The functions for one integer width, and the current query's profile if they use one.
  struct Width {
    parasail_function_t* align = nullptr;
    parasail_pfunction_t* align_profile = nullptr;
    parasail_pcreator_t* make_profile = nullptr;
    std::unique_ptr<parasail_profile_t, decltype(&parasail_profile_free)> profile{nullptr, parasail_profile_free};
  };

  const parasail_matrix_t* matrix_;
  int open_;
  int extend_;
  std::vector<Width> widths_;
  std::string_view query_;
};

}  // namespace yoke::bench
