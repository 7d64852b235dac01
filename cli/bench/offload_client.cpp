#include "bench/offload_client.hpp"

#include <random>

namespace yoke::cli {
namespace {

std::vector<float> small_numbers(std::size_t count, unsigned seed) {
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

std::span<const float> sent_piece(const std::vector<float>& array, std::size_t size) {
  return std::span(array).first(std::min(size, array.size()));
}

std::span<const float> kept_piece(const std::vector<float>& array, std::size_t sent_size) {
  return std::span(array).subspan(std::min(sent_size, array.size()));
}

}  // namespace

OffloadProblem::OffloadProblem(Operation wanted, std::size_t size, unsigned sent_percent)
    : operation(wanted),
      side(wanted == Operation::sgemm ? size : 1),
      sent_size(size * sent_percent / 100 * side),
      a(small_numbers(size * side, 1)),
      b(small_numbers(wanted == Operation::copy ? 0 : a.size(), 2)) {}

double OffloadProblem::work() const {
  const std::size_t bytes = sizeof(float) * (2 * a.size() + b.size());
  return static_cast<double>(operation == Operation::sgemm ? 2 * a.size() * side : bytes);
}

void OffloadProblem::check(std::span<const float> c) const {
  bool is_right = c.size() == a.size();
  if (is_right && operation == Operation::sgemm) {
    // Freivalds's test, which takes far less than the product.
    const std::vector<float> probe = small_numbers(side, 3);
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
      a_sent_(sent_piece(problem.a, problem.sent_size)),
      b_sent_(sent_piece(problem.b, problem.sent_size)),
      a_kept_(device.upload(kept_piece(problem.a, problem.sent_size))),
      b_kept_(device.upload(kept_piece(problem.b, problem.sent_size))),
      c_kept_(device.allocate<float>(a_kept_.size())) {}

TaskTimes OffloadClient::call() {
  c_sent_ = std::vector<float>();  // so that the next answer can have its memory
  Future<std::vector<float>> answer =
      stream_.submit(kernel_of(problem_.operation), problem_.side, a_sent_, a_kept_, b_sent_, b_kept_, c_kept_);
  c_sent_ = answer.get();
  return answer.times();
}

void OffloadClient::check_answer() const {
  std::vector<float> c = stream_.download(c_kept_).get();
  c.insert(c.begin(), c_sent_.begin(), c_sent_.end());
  problem_.check(c);
}

}  // namespace yoke::cli
