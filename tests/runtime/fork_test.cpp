// Tests that handles inherited through `fork` throw in the child and leave the parent unharmed.

#include "runtime/embedded.hpp"

namespace yoke::testing {
namespace {

/// Holds one handle of each kind, with tasks in flight at the time of the fork.
class Fork : public ::testing::Test {
 protected:
  struct Handles {
    std::vector<int> lent{1};
    Borrowed<int> borrowed{lent};
    Device device = open_embedded({.threads = 2});
    Stream stream = device.stream();
    Buffer<int> buffer = device.upload(std::vector{10});
    Event held = stream.submit(test_kernels::nothing);
    Future<std::vector<int>> result = stream.download(buffer);
  };

  Fork() {
    parent->result.wait();
    parent->held = occupy(parent->device, gate);
    parent->stream.submit(test_kernels::add, parent->borrowed, parent->buffer);
    parent->result = parent->stream.download(parent->buffer);
  }

  void expect_parent_unharmed() {
    gate.open();
    EXPECT_THAT(parent->result.get(), ElementsAre(11));
    EXPECT_THAT(parent->device.submit(test_kernels::team_size, 1.0).get(), ElementsAre(2));
  }

  std::unique_ptr<Handles> parent = std::make_unique<Handles>();
  const Gate gate;
};

TEST_F(Fork, AnInheritedPoolThrowsInTheChildAndCanBeDestroyed) {
  std::optional<Pool> pool = Pool({{open_embedded({.threads = 1})}, {open_embedded({.threads = 1})}});
  const auto submit = [&] { pool->submit(1, [](std::size_t) { return test_kernels::nothing(); }).wait(); };
  submit();
  const auto use_and_drop = [&] {
    EXPECT_THAT(submit, throws<InvalidOperation>("fork"));
    pool.reset();
  };
  EXPECT_EQ(status_of_child(use_and_drop), 0);
  EXPECT_NO_THROW(submit());
}

TEST_F(Fork, InheritedHandlesThrowInTheChild) {
  const auto use_each = [&] {
    const auto says_so = throws<InvalidOperation>("fork");
    EXPECT_THAT([&] { parent->device.info(); }, says_so);
    EXPECT_THAT([&] { parent->device.status(); }, says_so);
    EXPECT_THAT([&] { parent->device.stream(); }, says_so);
    EXPECT_THAT([&] { return parent->device.allocate<int>(1); }, says_so);
    EXPECT_THAT([&] { parent->device.submit(test_kernels::nothing); }, says_so);
    EXPECT_THAT([&] { parent->stream.mark(); }, says_so);
    EXPECT_THAT([&] { parent->buffer.slice(0, 1); }, says_so);
    EXPECT_THAT([&] { parent->held.ready(); }, says_so);
    EXPECT_THAT([&] { parent->held.wait(); }, says_so);
    EXPECT_THAT([&] { parent->held.cancel(); }, says_so);
    EXPECT_THAT([&] { parent->held.then([](const Event&) {}); }, says_so);
    EXPECT_THAT([&] { parent->result.get(); }, says_so);
  };
  EXPECT_EQ(status_of_child(use_each), 0);
  expect_parent_unharmed();
}

TEST_F(Fork, TheChildCanDropInheritedHandles) {
  EXPECT_EQ(status_of_child([&] { parent.reset(); }), 0);
  expect_parent_unharmed();
}

TEST_F(Fork, ANewDeviceWorksInTheChildButTakesNoInheritedHandle) {
  if (thread_sanitizer) GTEST_SKIP() << "ThreadSanitizer cannot start threads in the child of a threaded process";
  const auto use_a_new_device = [&] {
    const Device device = open_embedded({.threads = 2});
    const Buffer<int> buffer = device.upload(std::vector{1});
    device.submit(test_kernels::increment(buffer).threads(2));
    EXPECT_THAT(device.download(buffer).get(), ElementsAre(2));

    const auto says_so = throws<InvalidOperation>("fork");
    EXPECT_THAT([&] { device.submit(test_kernels::increment, parent->buffer); }, says_so);
    EXPECT_THAT([&] { device.copy(parent->buffer, buffer); }, says_so);
    EXPECT_THAT([&] { device.submit(test_kernels::nothing().after(parent->held)); }, says_so);
    EXPECT_THAT([&] { device.submit(test_kernels::add, parent->borrowed, buffer); }, says_so);
  };
  EXPECT_EQ(status_of_child(use_a_new_device), 0);
  expect_parent_unharmed();
}

}  // namespace
}  // namespace yoke::testing
