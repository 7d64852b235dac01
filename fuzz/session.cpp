// Fuzzes a server's session. Whatever a client sends, the server must not crash, must leave a published buffer
// unchanged, and must get all its memory back.

#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <numeric>
#include <stdexcept>
#include <thread>

#include "core/builtin_kernels.hpp"
#include "remote/encoding.hpp"
#include "remote/server/session_manager.hpp"
#include "yoke/yoke.hpp"

namespace yoke::remote {
namespace {

using detail::Role;
using Frame = std::vector<std::uint8_t>;

// Each kernel touches every byte of its arguments, so the sanitizers catch a slice that is out of bounds.
constexpr Kernel<In<unsigned>, InOut<unsigned>> sum_into{"fuzz.sum_into"};
constexpr Kernel<Table<double>, In<double>, Result<double>> join{"fuzz.join"};
constexpr Kernel<std::uint16_t, Out<std::uint16_t>> fill_with_scratch{"fuzz.fill_with_scratch"};

Registry kernels() {
  Registry all;
  all.add(sum_into, {.cpu = [](Team&, std::span<const unsigned> x, std::span<unsigned> y) {
            std::ranges::fill(y, std::reduce(x.begin(), x.end()));
          }});
  all.add(join, {.plan = [](std::span<const double> x, Extent y) { return Plan{.result_size = x.size() + y.size}; },
                 .cpu =
                     [](Team&, std::span<const double> x, std::span<const double> y, Result<double> both) {
                       std::ranges::copy(y, std::ranges::copy(x, both.elements().begin()).out);
                     }});
  all.add(fill_with_scratch,
          {.plan = [](std::uint16_t bytes, Extent) { return Plan{.max_threads = 2, .scratch_bytes = bytes}; },
           .cpu =
               [](Team& team, std::uint16_t bytes, std::span<std::uint16_t> y) {
                 std::ranges::fill(team.scratch(), std::byte{1});
                 std::ranges::fill(y, bytes);
               }});
  return all;
}

template <class... Declarations>
constexpr std::array<detail::Signature, sizeof...(Declarations)> signatures_of(const Declarations&... declared) {
  return {detail::Signature{declared.name, Declarations::parameters}...};
}

constexpr std::array signatures =
    signatures_of(sum_into, join, fill_with_scratch, detail::copy_kernel, detail::download_kernel,
                  detail::clear_failure_kernel, detail::mark_kernel);

/// Turns the fuzzer's input into a client's frames. Most frames are valid, because the first invalid one ends the
/// session. But any number or byte in them may be corrupted.
class FrameGenerator {
 public:
  FrameGenerator(const std::uint8_t* bytes, std::size_t size) : input_(bytes, size) {
    if (!rarely()) emit(wire::CreateHelloDirect(builder_, usually(1U), usually(1U), usually(0U), "fuzzer"));
    while (input_.remaining_bytes() > 0) emit_any_message();
  }

  std::deque<Frame> frames;

 private:
  /// A transfer whose pieces are still to come.
  struct PendingTransfer {
    wire::PayloadKind kind;
    std::uint64_t id;
    std::uint8_t argument;
    std::size_t bytes;
  };

  bool rarely() { return input_.ConsumeIntegral<std::uint8_t>() == 0xA5; }
  std::uint32_t below(std::size_t limit) { return input_.ConsumeIntegralInRange<std::uint32_t>(0, limit - 1); }

  /// Usually returns `valid`. Rarely it returns a nearby or an arbitrary number instead.
  template <class Number>
  Number usually(Number valid) {
    if (!rarely()) return valid;
    return input_.ConsumeBool() ? valid + input_.ConsumeIntegral<std::int8_t>() : input_.ConsumeIntegral<Number>();
  }

  std::size_t any_size() { return input_.PickValueInArray<std::size_t>({8, 64, 0, 24, 8, 64, 256, 5000, 33'000}); }
  const char* any_name() { return input_.PickValueInArray({"published", "a", "b"}); }
  std::uint32_t used_slot() { return usually(below(std::max(slots_, 1U))); }
  wire::Parameter type(const detail::Parameter& parameter) {
    const wire::Parameter valid = encode(parameter);
    return rarely() ? wire::Parameter(below(8), below(8), below(2), usually(below(16))) : valid;
  }

  wire::Slice any_slice() {
    if (buffers_.empty()) allocate(false);
    const auto [handle, bytes] = buffers_[below(buffers_.size())];
    const std::size_t offset = bytes / 16 * 8 * below(2);
    return {usually(handle), usually(offset), usually(bytes - offset)};
  }

  void emit_any_message() {
    switch (below(16)) {
      case 0: return allocate(input_.ConsumeBool());
      case 1: return drop();
      case 2: return publish();
      case 3: return find();
      case 4: return slots_ > 0 ? emit(wire::CreateCancel(builder_, 0, used_slot())) : emit(wire::CreatePing(builder_));
      case 5: return ask();
      case 6: return release();
      case 7:
      case 8:
      case 9: return send_piece();
      default: submit(signatures.at(below(signatures.size())));
    }
  }

  void allocate(bool upload) {
    const std::size_t bytes = any_size();
    emit(wire::CreateAllocate(builder_, usually(++handles_), usually(bytes), upload));
    if (upload) transfers_.push_back({wire::PayloadKind::upload, handles_, 0, bytes});
    if (!upload || rarely()) buffers_.emplace_back(handles_, bytes);
  }

  void drop() {
    const wire::Slice slice = any_slice();
    emit(wire::CreateDrop(builder_, slice.buffer()));
    if (!rarely()) std::erase_if(buffers_, [&](const auto& buffer) { return buffer.first == slice.buffer(); });
  }

  void publish() {
    const wire::Slice slice = any_slice();
    const wire::Parameter element = type(detail::Passing<In<unsigned>>::parameter);
    emit(wire::CreatePublishDirect(builder_, 0, any_name(), &element, &slice));
  }

  void find() {
    const std::string_view name = any_name();
    const wire::Parameter element = type(detail::Passing<In<unsigned>>::parameter);
    emit(wire::CreateFindDirect(builder_, usually(++handles_), name.data(), &element));
    if (name == "published" || rarely()) buffers_.emplace_back(handles_, 8);
  }

  void ask() {
    if (input_.ConsumeBool()) return emit(wire::CreateAskStatus(builder_, 0));
    const std::string name(rarely() ? any_name() : signatures.at(below(signatures.size())).name);
    emit(wire::CreateAskKernelDirect(builder_, 0, name.c_str()));
  }

  void release() {
    if (held_.empty()) return;
    const auto failure = input_.ConsumeBool() ? wire::CreateFailureDirect(builder_, below(10), "", rarely()) : 0;
    emit(wire::CreateRelease(builder_, usually(held_.back()), failure));
    held_.pop_back();
  }

  void send_piece() {
    if (transfers_.empty()) return;
    const auto transfer = transfers_.begin() + below(transfers_.size());
    const std::size_t bytes = transfer->bytes >> below(2);
    emit(wire::CreatePiece(builder_, transfer->kind, usually(transfer->id), usually(transfer->argument)), bytes);
    if ((transfer->bytes -= bytes) > 0) return;
    if (transfer->kind == wire::PayloadKind::upload) buffers_.emplace_back(transfer->id, bytes);
    transfers_.erase(transfer);
  }

  wire::Argument argument_for(const detail::Parameter& parameter, std::uint8_t index, std::size_t& payload_bytes) {
    using wire::Source;
    auto source = parameter.role == Role::out || parameter.role == Role::in_out ? Source::resident : Source::attached;
    if (parameter.role == Role::in || rarely()) source = static_cast<Source>(usually(below(3)));
    if (source == Source::resident) return {any_slice(), source};

    const std::size_t bytes = parameter.role == Role::value ? parameter.element_bytes : any_size();
    if (parameter.role == Role::in && bytes > wire::max_attached_bytes && !rarely()) source = Source::following;
    if (source == Source::following) {
      transfers_.push_back({wire::PayloadKind::argument, slots_, index, bytes});
    } else {
      payload_bytes = wire::aligned(payload_bytes) + bytes;
    }
    return {{0, 0, usually(bytes)}, source};
  }

  void submit(const detail::Signature& signature) {
    std::vector<wire::Parameter> parameters;
    std::vector<wire::Argument> arguments;
    std::size_t payload_bytes = 0;
    for (const detail::Parameter& parameter : signature.parameters) {
      parameters.push_back(type(parameter));
      if (parameter.role != Role::result) arguments.push_back(argument_for(parameter, arguments.size(), payload_bytes));
    }
    std::vector<std::uint32_t> after(slots_ > 0 ? below(3) : 0);
    std::ranges::generate(after, [this] { return used_slot(); });
    const bool held = below(4) == 3;
    if (held) held_.push_back(slots_);
    emit(wire::CreateSubmitDirect(builder_, usually(slots_++), signature.name.data(), &parameters, &arguments,
                                  usually(std::uint64_t{below(3)}), &after, usually(below(3)),
                                  static_cast<int>(usually(0U)), held),
         payload_bytes);
  }

  template <class Table>
  void emit(flatbuffers::Offset<Table> body, std::size_t payload_bytes = 0) {
    builder_.Finish(wire::CreateMessage(builder_, wire::BodyTraits<Table>::enum_value, body.Union()));
    const wire::FramePrefix prefix{builder_.GetSize(), static_cast<std::uint32_t>(payload_bytes)};
    Frame& frame = frames.emplace_back(sizeof prefix + prefix.message_bytes + payload_bytes, below(256));
    std::memcpy(frame.data(), &prefix, sizeof prefix);
    std::memcpy(&frame[sizeof prefix], builder_.GetBufferPointer(), prefix.message_bytes);
    builder_.Clear();
    for (unsigned flips = below(32) == 31 ? 1 + below(4) : 0; flips > 0; --flips) {
      frame[below(sizeof prefix + prefix.message_bytes)] ^= below(256);
    }
    if (rarely()) frames.push_back(input_.ConsumeBytes<std::uint8_t>(below(256)));
  }

  FuzzedDataProvider input_;
  wire::Builder builder_;
  std::uint32_t slots_ = 0;
  std::uint64_t handles_ = 0;
  std::vector<std::pair<std::uint64_t, std::size_t>> buffers_;
  std::vector<PendingTransfer> transfers_;
  std::vector<std::uint32_t> held_;
};

void sleep_briefly() { std::this_thread::sleep_for(std::chrono::microseconds(10)); }

/// A link that delivers the given frames and then hangs up. With `waits_for_tasks`, it lets running tasks complete
/// before each frame, which makes a run reproducible.
class ReplayLink final : public wire::Link {
 public:
  ReplayLink(std::deque<Frame> frames, Device device, bool waits_for_tasks)
      : frames_(std::move(frames)), device_(std::move(device)), waits_for_tasks_(waits_for_tasks) {}

  std::size_t read(std::span<std::byte> buffer) override {
    if (played_ == 0 && must_wait()) return 0;
    if (frames_.empty()) throw wire::HangUp();
    const std::span<const std::byte> rest = std::as_bytes(std::span(frames_.front())).subspan(played_);
    const std::size_t count = std::min(buffer.size(), rest.size());
    std::copy_n(rest.begin(), count, buffer.begin());
    played_ = count == rest.size() ? 0 : played_ + count;
    if (played_ == 0) frames_.pop_front();
    return count;
  }
  std::size_t write(std::span<const std::byte> bytes) override { return bytes.size(); }
  bool writes_are_costly() const override { return false; }
  bool arm() override { return !must_wait(); }
  void disarm() override {}
  void wait(bool /*until_writable*/, detail::Clock::time_point /*deadline*/) override { sleep_briefly(); }
  void interrupt() override {}
  void shut_down() override {}

 private:
  bool must_wait() const { return waits_for_tasks_ && device_.status().running > 0; }

  std::deque<Frame> frames_;
  std::size_t played_ = 0;
  Device device_;
  bool waits_for_tasks_;
};

/// The server under test, which is reused for every input. It checks the invariants after each session.
class FuzzedServer {
 public:
  FuzzedServer() { device_.publish("published", published_); }

  void serve(std::deque<Frame> frames, bool waits_for_tasks) {
    manager_.accept(std::make_unique<ReplayLink>(std::move(frames), device_, waits_for_tasks), "fuzzer", false);
    manager_.wait_until_empty(detail::Clock::time_point::max());
    // A leak makes this loop endless, which the fuzzer reports as a timeout.
    while (!is_idle()) sleep_briefly();
    if (device_.download(published_).get() != contents_) throw std::logic_error("a published buffer has changed");
  }

 private:
  bool is_idle() const {
    const DeviceStatus status = device_.status();
    return status.queued + status.running == 0 && status.memory_used_bytes == std::span(contents_).size_bytes();
  }

  const std::vector<unsigned> contents_{1, 2};
  const Device device_ = open("cpu", {.kernels = kernels(), .threads = 2, .memory_bytes = 200'000});
  const Buffer<unsigned> published_ = device_.upload(contents_);
  SessionManager manager_{{&device_, 1}, {.client_memory_bytes = 150'000}};
};

}  // namespace
}  // namespace yoke::remote

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static yoke::remote::FuzzedServer server;
  server.serve(yoke::remote::FrameGenerator(bytes, size).frames, size % 4 != 0);
  return 0;
}
