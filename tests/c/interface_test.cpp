// Tests yoke.h, both on an in-process device and through a server.

#include <deque>
#include <future>

#include "support/matchers.hpp"
#include "support/private_server.hpp"
#include "support/test_kernels.hpp"
#include "yoke/yoke.h"

namespace yoke::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

MATCHER_P2(fails_with, status, message, "") {
  *result_listener << yoke_message();
  return arg == status && ::testing::Value(std::string(yoke_message()), HasSubstr(message));
}

/// Opens a device and a stream through the C API, and frees the handles that a test creates.
class CInterface : public ::testing::TestWithParam<std::string> {
 protected:
  CInterface() {
    yoke_options* options = nullptr;
    yoke_options_new(&options);
    *reinterpret_cast<Registry*>(yoke_options_kernels(options)) = test_kernels::all();
    yoke_options_set_text(options, "key_file", server_.key_file().c_str());
    yoke_options_set(options, "memory_bytes", mib);
    EXPECT_EQ(yoke_open(GetParam() == "cpu" ? "cpu" : server_.address().c_str(), options, &device), YOKE_OK);
    yoke_options_free(options);
    yoke_open_stream(device, &stream);
  }
  ~CInterface() override {
    for (yoke_event* event : events_) yoke_event_free(event);
    for (yoke_buffer* buffer : buffers_) yoke_buffer_free(buffer);
    yoke_close(stream);
    yoke_close(device);
  }

  yoke_event** new_event() { return &events_.emplace_back(); }
  yoke_buffer** new_buffer() { return &buffers_.emplace_back(); }

  yoke_buffer* upload(const std::vector<int>& values) {
    yoke_buffer** buffer = new_buffer();
    EXPECT_EQ(yoke_upload(device, YOKE_INT32, values.data(), values.size(), buffer), YOKE_OK);
    return *buffer;
  }

  std::vector<int> read(const yoke_buffer* buffer) const {
    std::vector<int> values(yoke_buffer_size(buffer));
    EXPECT_EQ(yoke_read(device, buffer, YOKE_INT32, values.data(), values.size()), YOKE_OK);
    return values;
  }

  yoke_event* submit(const yoke_queue* queue, yoke_task* task) {
    yoke_event** event = new_event();
    EXPECT_EQ(yoke_submit(queue, task, event), YOKE_OK) << yoke_message();
    return *event;
  }

  static yoke_task* task_on(const char* kernel, const std::vector<yoke_buffer*>& buffers) {
    yoke_task* task = yoke_task_new(kernel);
    for (const yoke_buffer* buffer : buffers) yoke_task_add_buffer(task, buffer);
    return task;
  }

  static std::vector<int> result_of(const yoke_event* event) {
    const void* elements = nullptr;
    std::size_t size = 0;
    EXPECT_EQ(yoke_result(event, YOKE_INT32, &elements, &size), YOKE_OK) << yoke_message();
    return {static_cast<const int*>(elements), static_cast<const int*>(elements) + size};
  }

  yoke_device* device = nullptr;
  yoke_stream* stream = nullptr;

 private:
  PrivateServer server_{GetParam(), open("cpu", {.kernels = test_kernels::all(), .memory_bytes = mib})};
  std::deque<yoke_event*> events_;
  std::deque<yoke_buffer*> buffers_;
};

INSTANTIATE_TEST_SUITE_P(Kinds, CInterface, ::testing::Values("cpu", "unix"));

TEST_P(CInterface, MovesDataThroughBuffersAndTheirSlices) {
  yoke_buffer** whole = new_buffer();
  yoke_buffer** middle = new_buffer();
  ASSERT_EQ(yoke_allocate(device, YOKE_INT32, 5, whole), YOKE_OK);
  ASSERT_EQ(yoke_slice(*whole, 1, 2, middle), YOKE_OK);
  ASSERT_EQ(yoke_write(stream, YOKE_INT32, std::array{7, 8}.data(), 2, *middle, nullptr), YOKE_OK);
  EXPECT_THAT(read(*whole), ElementsAre(0, 7, 8, 0, 0));

  yoke_event** download = new_event();
  ASSERT_EQ(yoke_copy(stream, upload({1, 2}), *middle, nullptr), YOKE_OK);
  ASSERT_EQ(yoke_download(stream, *whole, download), YOKE_OK);
  EXPECT_THAT(result_of(*download), ElementsAre(0, 1, 2, 0, 0));
}

TEST_P(CInterface, CallsKernelsThatAreWrittenInCpp) {
  yoke_buffer* values = upload({10, 20, 30});
  yoke_task* add = yoke_task_new("test.add");
  yoke_task_add(add, YOKE_INT32, std::array{1, 2, 3}.data(), 3);
  yoke_task_add_buffer(add, values);
  submit(stream, add);
  yoke_task* gather = yoke_task_new("test.gather");
  yoke_task_add(gather, YOKE_UINT32, std::array{2U, 0U}.data(), 2);
  yoke_task_add_buffer(gather, values);
  EXPECT_THAT(result_of(submit(device, gather)), ElementsAre(33, 11));
}

TEST_P(CInterface, RefusesArgumentsThatDontFitTheKernel) {
  const auto with_host_data = [](const char* kernel, yoke_type type, std::size_t size) {
    yoke_task* task = yoke_task_new(kernel);
    yoke_task_add(task, type, std::array<double, 2>().data(), size);
    return task;
  };
  const std::vector<std::pair<yoke_task*, std::string>> cases{
      {yoke_task_new("test.absent"), "test.absent: the device has no such kernel"},
      {yoke_task_new("test.increment"), "it got 0 arguments; the kernel's parameters are (InOut<int32>)"},
      {with_host_data("test.increment", YOKE_INT32, 1), "argument 1 is not a buffer"},
      {with_host_data("test.keep_positive", YOKE_FLOAT32, 1), "argument 1 is of float32"},
      {with_host_data("test.team_size", YOKE_FLOAT64, 2), "argument 1 is not one element"},
      {with_host_data("test.keep_positive", 4, 1), "stands for no type"},
      {with_host_data("test.keep_positive", YOKE_INT32, SIZE_MAX), "no array has"},
      {task_on("test.fill", {upload({1}), upload({1})}), "argument 1 is a buffer"},
      {task_on("test.increment", {nullptr}), "a task's buffer is null"},
      {yoke_task_new(nullptr), "the kernel's name is null"},
      {nullptr, "the task is null"}};
  for (const auto& [task, message] : cases) {
    yoke_event* event = submit(device, yoke_task_new("test.nothing"));
    EXPECT_THAT(yoke_submit(device, task, &event), fails_with(YOKE_INVALID_ARGUMENT, message));
    EXPECT_EQ(event, nullptr);
  }
}

TEST_P(CInterface, TurnsEachFailureIntoAStatusAndAMessage) {
  EXPECT_THAT(yoke_allocate(device, YOKE_INT32, mib, new_buffer()), fails_with(YOKE_OUT_OF_MEMORY, "1 MiB"));
  EXPECT_THAT(yoke_slice(upload({1}), 1, 1, new_buffer()), fails_with(YOKE_INVALID_ARGUMENT, ""));
  EXPECT_THAT(yoke_read(device, upload({1}), YOKE_FLOAT32, std::array<float, 1>().data(), 1),
              fails_with(YOKE_INVALID_ARGUMENT, "1 of int32, and the other side 1 of float32"));
  EXPECT_THAT(yoke_mark(device, new_event()), fails_with(YOKE_INVALID_ARGUMENT, "only a stream"));

  EXPECT_THAT(yoke_wait(submit(stream, yoke_task_new("test.fail"))), fails_with(YOKE_TASK_FAILED, "on purpose"));
  yoke_event** mark = new_event();
  ASSERT_EQ(yoke_mark(stream, mark), YOKE_OK);
  EXPECT_THAT(yoke_wait(*mark), fails_with(YOKE_TASK_FAILED, "test.fail"));

  yoke_buffer* poisoned = upload({7});
  EXPECT_EQ(yoke_wait(submit(device, task_on("test.fail_on", {upload({1}), poisoned}))), YOKE_TASK_FAILED);
  EXPECT_EQ(yoke_clear_failure(device, poisoned), YOKE_OK);
  EXPECT_THAT(read(poisoned), ElementsAre(7));
}

TEST_P(CInterface, PollsCancelsAndCallsBack) {
  std::promise<yoke_status> callback_status;
  const Gate gate;
  const GateId id = gate.id();
  yoke_task* hold = yoke_task_new("test.hold");
  yoke_task_add(hold, YOKE_STRUCT + sizeof id, &id, 1);
  const yoke_event* held = submit(device, hold);
  yoke_task* follower = yoke_task_new("test.nothing");
  yoke_task_after(follower, held);
  const yoke_event* following = submit(device, follower);
  yoke_then(
      following,
      [](yoke_status status, void* promise) { static_cast<decltype(callback_status)*>(promise)->set_value(status); },
      &callback_status);

  int answer = -1;
  EXPECT_EQ(yoke_wait_for(following, 0.001, &answer), YOKE_OK);
  EXPECT_EQ(answer, 0);
  EXPECT_EQ(yoke_cancel(following, &answer), YOKE_OK);
  EXPECT_EQ(answer, 1);
  gate.open();
  EXPECT_EQ(callback_status.get_future().get(), YOKE_CANCELLED);
  EXPECT_EQ(yoke_wait_for(held, 1e300, &answer), YOKE_OK);
  EXPECT_EQ(answer, 1);
}

/// A C kernel that returns the first n squares. It shortens the result to the maximum size in its context.
class CKernel : public ::testing::Test {
 protected:
  static constexpr std::array parameters{int{YOKE_INT32}, YOKE_RESULT + int{YOKE_INT32}};

  static yoke_status plan(const yoke_operand* operands, yoke_plan* plan, void* /*context*/) {
    const int count = *static_cast<const int*>(operands[0].data);
    if (count < 0) return yoke_fail(YOKE_INVALID_ARGUMENT, "the count is negative");
    *plan = {.work = 1e9, .max_threads = SIZE_MAX, .result_size = static_cast<std::size_t>(count)};
    return YOKE_OK;
  }

  static yoke_status run(yoke_team* team, yoke_operand* operands, void* context) {
    if (operands[1].size == 0) return 77;
    const auto piece = [](std::size_t begin, std::size_t end, int /*member*/, void* squares) {
      for (std::size_t i = begin; i < end; ++i) static_cast<int*>(squares)[i] += static_cast<int>(i * i);
    };
    const yoke_status status = yoke_parallel_for(team, operands[1].size, piece, operands[1].data);
    operands[1].size = *static_cast<const std::size_t*>(context);
    return status;
  }

  std::size_t max_result_size = 4;
  Registry registry;
  yoke_registry* handle = reinterpret_cast<yoke_registry*>(&registry);
};

TEST_F(CKernel, RunsForACallerInCpp) {
  ASSERT_EQ(yoke_add_kernel(handle, "test.squares", parameters.data(), 2, plan, run, &max_result_size), YOKE_OK);
  const Device device = open("cpu", {.kernels = registry});
  constexpr Kernel<int, Result<int>> squares{"test.squares"};

  EXPECT_THAT(device.run(squares(3)), ElementsAre(0, 1, 4));
  EXPECT_THAT(device.run(squares(9)), ElementsAre(0, 1, 4, 9));
  EXPECT_THAT([&] { device.run(squares(-1)); }, throws<InvalidArgument>("the count is negative"));
  EXPECT_THAT([&] { device.run(squares(0)); }, throws<TaskFailed>("failed with status 77"));
}

TEST_F(CKernel, IsRefusedWithInvalidParameters) {
  const auto add = [this](const std::vector<int>& codes) {
    return yoke_add_kernel(handle, "test.odd", codes.data(), codes.size(), nullptr, run, nullptr);
  };
  EXPECT_THAT(add({parameters[1], parameters[0]}), fails_with(YOKE_INVALID_ARGUMENT, "a result must come last"));
  EXPECT_THAT(add({YOKE_STRUCT + 65}), fails_with(YOKE_INVALID_ARGUMENT, "at most 64 bytes"));
  EXPECT_THAT(add(std::vector(17, parameters[0])), fails_with(YOKE_INVALID_ARGUMENT, "at most 16"));
  EXPECT_THAT(add({YOKE_IN}), fails_with(YOKE_INVALID_ARGUMENT, "stands for no type"));
  EXPECT_THAT(add({YOKE_FLOAT32 - 3}), fails_with(YOKE_INVALID_ARGUMENT, "stands for no type"));
  EXPECT_THAT(add({-1}), fails_with(YOKE_INVALID_ARGUMENT, "stands for no type"));
}

TEST(COptions, ErrorsNameTheInvalidValue) {
  yoke_options* options = nullptr;
  yoke_device* device = nullptr;
  ASSERT_EQ(yoke_options_new(&options), YOKE_OK);
  EXPECT_THAT(yoke_options_set(options, "thread", 1), fails_with(YOKE_INVALID_ARGUMENT, "'thread'"));
  EXPECT_THAT(yoke_options_set_text(options, "policy", "lifo"), fails_with(YOKE_INVALID_ARGUMENT, "'lifo'"));
  EXPECT_THAT(yoke_load_plugin(yoke_options_kernels(options), "absent.so"), fails_with(YOKE_IO_ERROR, "absent.so"));
  EXPECT_THAT(yoke_open("gpu", options, &device), fails_with(YOKE_INVALID_ARGUMENT, "gpu"));
  yoke_options_free(options);
}

}  // namespace
}  // namespace yoke::testing
