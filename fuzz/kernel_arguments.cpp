// Fuzzes the arguments of every kernel that `yoke serve` exports, by editing the calls that small jobs make. For any
// arguments, a kernel must refuse the task, complete it, or stop when it is cancelled.

#include <fmt/format.h>

#include <cstdio>

#include "editor.hpp"
#include "sample_jobs.hpp"

namespace yoke::fuzz {
namespace {

using detail::ErasedKernel, detail::Operand, detail::Parameter, detail::Role;

/// The bytes of each argument of one call.
using Arguments = std::vector<std::string>;

constexpr std::size_t max_argument_bytes = 1 << 20;

/// One kernel, with its recorded calls and the counts of its edited ones.
struct Target {
  std::span<const Parameter> inputs() const {
    const std::span all(kernel.parameters);
    return all.first(all.size() - std::ranges::count(all, Role::result, &Parameter::role));
  }

  bool accepts(std::span<Operand> operands) const try {
    if (kernel.plan) kernel.plan(operands);
    return true;
  } catch (const InvalidArgument&) {
    return false;
  }

  ErasedKernel kernel;
  std::vector<Arguments> seeds;
  std::size_t tried = 0;
  std::size_t started = 0;
  std::size_t completed = 0;
};

/// Resizes an array, and fills any new part by repeating the old one.
void resize(std::string& bytes, std::size_t count, const Parameter& parameter) {
  if (parameter.role == Role::value || count > max_argument_bytes / parameter.element_bytes) return;
  while (!bytes.empty() && bytes.size() < count * parameter.element_bytes) bytes += bytes;
  bytes.resize(count * parameter.element_bytes);
}

void edit(Editor& editor, const Target& target, Arguments& arguments) {
  const std::size_t index = editor.below(arguments.size());
  const Parameter& parameter = target.inputs()[index];
  std::string& bytes = arguments[index];
  const std::size_t count = bytes.size() / parameter.element_bytes;
  switch (editor.below(12)) {
    case 9: return resize(bytes, editor.near_ends(count + 3), parameter);
    case 10: return resize(bytes, count << editor.below(6), parameter);
    case 11: bytes = target.seeds[editor.below(target.seeds.size())][index]; return;
    default: editor.change_number(bytes, std::max(parameter.element_bytes, bytes.size() < 8 ? 1U : 8U));
  }
}

/// A plan that refuses an array usually names its size, and then the size that it needs. This gives the array that
/// size, so that an edited shape can reach the kernel's body. It returns false if the message has no such numbers.
bool resize_as_told(const char* message, const Target& target, Arguments& arguments) {
  std::vector<std::size_t> numbers;
  for (char* end = nullptr; (message = std::strpbrk(message, "0123456789")) != nullptr; message = end)
    numbers.push_back(std::strtoull(message, &end, 10));
  bool is_resized = false;
  for (std::size_t index = 0; numbers.size() == 2 && index < arguments.size(); ++index) {
    const Parameter& parameter = target.inputs()[index];
    if (arguments[index].size() / parameter.element_bytes != numbers[0]) continue;
    resize(arguments[index], numbers[1], parameter);
    is_resized = true;
  }
  return is_resized;
}

class KernelFuzzer {
 public:
  KernelFuzzer() {
    Registry all;
    cli::register_all_kernels(all);
    for (const std::string_view name : all.names()) targets_.push_back({all.named(name)});
    for (const Job& job : sample_jobs()) record(job);
    device_ = open_with(3, 32 << 20, [](Target& target, Team& team, std::span<Operand> operands) {
      ++target.started;
      target.kernel.cpu(team, operands);
      ++target.completed;
    });
    for (Target& target : targets_) {
      for (const Arguments& seed : target.seeds) {
        if (target.started == 0) run(target, seed, 1, std::chrono::seconds(1));
      }
      if (target.started == 0) throw std::logic_error(target.kernel.name + " needs a job in fuzz/sample_jobs.hpp");
      target.started = target.completed = 0;
    }
  }
  KernelFuzzer(const KernelFuzzer&) = delete;
  KernelFuzzer& operator=(const KernelFuzzer&) = delete;

  ~KernelFuzzer() {
    std::printf("%-24s %6s %8s %8s %10s\n", "kernel", "seeds", "tried", "started", "completed");
    for (const auto& [kernel, seeds, tried, started, completed] : targets_)
      std::printf("%-24s %6zu %8zu %8zu %10zu\n", kernel.name.c_str(), seeds.size(), tried, started, completed);
  }

  void try_input(Editor& editor) {
    Target& target = targets_[editor.below(targets_.size())];
    Arguments arguments = target.seeds[editor.below(target.seeds.size())];
    const auto threads = static_cast<unsigned>(editor.below(4));
    for (std::size_t edits = arguments.empty() ? 0 : 1 + editor.near_ends(8); edits > 0; --edits)
      edit(editor, target, arguments);
    ++target.tried;
    for (int attempt = 0; attempt < 5; ++attempt) {
      const std::string refusal = run(target, arguments, threads, std::chrono::milliseconds(30));
      if (!resize_as_told(refusal.c_str(), target, arguments)) break;
    }
  }

 private:
  using Body = std::function<void(Target&, Team&, std::span<Operand>)>;

  /// Opens a device on which `body` takes the place of each kernel's function.
  Device open_with(unsigned threads, std::size_t memory_bytes, const Body& body) {
    DeviceOptions options{.threads = threads, .memory_bytes = memory_bytes};
    for (Target& target : targets_) {
      ErasedKernel wrapped = target.kernel;
      wrapped.cpu = std::bind_front(body, std::ref(target));
      options.kernels.add_erased(wrapped);
    }
    return open("cpu", options);
  }

  /// Runs a job, and keeps its first few calls of each kernel as seeds. The first long task ends the job.
  void record(const Job& job) {
    std::map<const Target*, int> calls;
    const auto body = [&](Target& target, Team& team, std::span<Operand> operands) {
      if (target.kernel.plan && target.kernel.plan(operands).work > 1e9) throw Cancelled("the task is too long");
      if (++calls[&target] <= 3) keep(target.inputs(), operands);
      target.kernel.cpu(team, operands);
    };
    try {
      job(open_with(1, 256 << 20, body));
    } catch (const Error& error) {
      if (error.code() == ErrorCode::invalid_argument) throw;
    }
  }

  /// Makes a call a seed of every kernel that has the same inputs, and whose plan accepts them.
  void keep(std::span<const Parameter> inputs, std::span<Operand> operands) {
    Arguments arguments;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      const std::size_t bytes = inputs[index].role == Role::value ? inputs[index].element_bytes : operands[index].size;
      arguments.emplace_back(reinterpret_cast<const char*>(operands[index].data), bytes);
    }
    for (Target& target : targets_) {
      if (std::ranges::equal(target.inputs(), inputs) && target.accepts(operands)) target.seeds.push_back(arguments);
    }
  }

  /// Each copy is an allocation of the exact size, so the sanitizer sees any overrun.
  detail::Argument argument_of(const std::string& bytes, Role role) const {
    if (role == Role::table) return HostData(std::vector(bytes.begin(), bytes.end())).erased();
    if (role != Role::value) return device_->upload(bytes).erased();
    detail::ValueBytes value{};
    std::memcpy(value.data(), bytes.data(), bytes.size());
    return value;
  }

  /// Runs a call, and cancels it after `patience`. Returns the reason if it was refused.
  std::string run(const Target& target, const Arguments& arguments, unsigned threads,
                  std::chrono::milliseconds patience) const {
    detail::Call call{.signature = {target.kernel.name, target.kernel.parameters}, .threads = threads};
    for (std::size_t index = 0; index < arguments.size(); ++index)
      call.arguments.push_back(argument_of(arguments[index], target.inputs()[index].role));
    if (arguments.size() < target.kernel.parameters.size())
      call.result = std::make_shared<detail::VectorStorage<std::vector<char>>>();
    try {
      const Event event = device_->submit(Task<void>(std::move(call)));
      if (!event.wait_for(patience)) event.cancel();
      event.wait();  // a kernel that does not stop is reported as a timeout
    } catch (const Error& error) {
      if (error.code() == ErrorCode::invalid_argument) return error.what();
      // Any other exception in a kernel gives this code. A missing OpenBLAS does not.
      if (error.code() == ErrorCode::task_failed || error.code() == ErrorCode::invalid_operation) throw;
    }
    return {};
  }

  std::vector<Target> targets_;
  std::optional<Device> device_;
};

KernelFuzzer& kernel_fuzzer() {
  static KernelFuzzer fuzzer;
  return fuzzer;
}

}  // namespace
}  // namespace yoke::fuzz

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  yoke::fuzz::kernel_fuzzer();
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t max_size);

/// Half of the inputs are new, because libFuzzer alone would give most of its time to the kernels with the most code.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  if (seed % 2 == 0) return LLVMFuzzerMutate(bytes, size, max_size);
  std::generate_n(bytes, max_size, std::mt19937(seed));
  return max_size;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  yoke::fuzz::Editor editor(bytes, size);
  yoke::fuzz::kernel_fuzzer().try_input(editor);
  return 0;
}
// NOLINTEND(readability-identifier-naming)
