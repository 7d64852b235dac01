#include "bench/offload_client.hpp"

#include <random>

namespace yoke::cli {
namespace {

std::vector<float> small_integers(std::size_t count, unsigned seed) {
  std::minstd_rand random(seed);
  std::vector<float> numbers(count);
  for (float& number : numbers) number = static_cast<float>(random() % 16 + 1);
  return numbers;
}

template <class Number>
std::vector<double> times_vector(std::span<const float> matrix, const std::vector<Number>& vector) {
  std::vector<double> product(vector.size());
  for (std::size_t column = 0; column < vector.size(); ++column) {
    for (std::size_t row = 0; row < vector.size(); ++row) {
      product[row] += double{matrix[column * vector.size() + row]} * vector[column];
    }
  }
  return product;
}

std::span<const float> sent_part(const std::vector<float>& array, std::size_t size) {
  return std::span(array).first(std::min(size, array.size()));
}

std::span<const float> resident_part(const std::vector<float>& array, std::size_t sent_size) {
  return std::span(array).subspan(std::min(sent_size, array.size()));
}

}  // namespace

OffloadProblem::OffloadProblem(Operation wanted, std::size_t size, unsigned sent_percent)
    : operation(wanted),
      side(wanted == Operation::sgemm ? size : 1),
      sent_size(size * sent_percent / 100 * side),
      a(small_integers(size * side, 1)),
      b(small_integers(wanted == Operation::copy ? 0 : a.size(), 2)) {}

double OffloadProblem::work() const {
  const std::size_t bytes = sizeof(float) * (2 * a.size() + b.size());
  return static_cast<double>(operation == Operation::sgemm ? 2 * a.size() * side : bytes);
}

void OffloadProblem::check(std::span<const float> c) const {
  bool is_right = c.size() == a.size();
  if (is_right && operation == Operation::sgemm) {
    // Freivalds's test compares c x with a (b x) for a random x, which costs far less than computing a b.
    const std::vector<float> probe = small_integers(side, 3);
    is_right = times_vector(c, probe) == times_vector(a, times_vector(b, probe));
  } else {
    for (std::size_t i = 0; is_right && i < c.size(); ++i)
      is_right = c[i] == (b.empty() ? a[i] : a[i] + triad_factor * b[i]);
  }
  if (!is_right) throw TaskFailed("the device's answer is wrong");
}

OffloadClient::OffloadClient(const Device& device, const OffloadProblem& problem)
    : problem_(problem),
      stream_(device.stream()),
      a_sent_(sent_part(problem.a, problem.sent_size)),
      b_sent_(sent_part(problem.b, problem.sent_size)),
      a_resident_(device.upload(resident_part(problem.a, problem.sent_size))),
      b_resident_(device.upload(resident_part(problem.b, problem.sent_size))),
      c_resident_(device.allocate<float>(a_resident_.size())) {}

TaskTimes OffloadClient::call() {
  c_sent_ = std::vector<float>();  // frees the previous answer, so that the next can reuse its memory
  Future<std::vector<float>> answer = stream_.submit(kernel_of(problem_.operation), problem_.side, a_sent_, a_resident_,
                                                     b_sent_, b_resident_, c_resident_);
  c_sent_ = answer.get();
  return answer.times();
}

void OffloadClient::check_answer() const {
  std::vector<float> c = stream_.download(c_resident_).get();
  c.insert(c.begin(), c_sent_.begin(), c_sent_.end());
  problem_.check(c);
}

}  // namespace yoke::cli
