// Tests `Device::publish` and `Device::find`.

#include "conformance/every_device.hpp"

namespace yoke::testing {
namespace {

TEST_P(EveryDevice, APublishedBufferIsFoundOnceItsWritersHaveCompleted) {
  const Buffer<int> buffer = device.allocate<int>(3);
  const Gate gate;
  device.submit(test_kernels::hold_then_fill, gate.id(), 7, buffer.slice(1, 1));
  BlockingCall publisher([&] { EXPECT_TRUE(device.publish("sevens", buffer.slice(1, 2))); });
  EXPECT_TRUE(publisher.blocks());
  EXPECT_FALSE(device.find<int>("sevens"));
  gate.open();
  publisher.join();

  EXPECT_THAT(device.download(device.find<int>("sevens").value()).get(), ElementsAre(7, 0));
  EXPECT_EQ(device.status().memory_used_bytes, 3 * sizeof(int));
}

TEST_P(EveryDevice, APublishedBufferIsReadOnly) {
  const Buffer<int> buffer = device.upload(std::vector{1});
  device.publish("one", buffer);
  for (const Buffer<int>& handle : {buffer, device.find<int>("one").value()}) {
    EXPECT_THAT([&] { device.submit(test_kernels::increment, handle); }, throws<InvalidArgument>("read-only"));
    EXPECT_THROW(device.write(std::vector{2}, handle), InvalidArgument);
  }
}

TEST_P(EveryDevice, ANameLastsWhileAnyoneHasAHandle) {
  Buffer<int> first = device.upload(std::vector{1});
  const Buffer<int> second = device.upload(std::vector{2});
  EXPECT_TRUE(device.publish("name", first));
  std::optional<Buffer<int>> found = device.find<int>("name");
  first = {};
  EXPECT_FALSE(device.publish("name", second));

  found.reset();
  EXPECT_TRUE(eventually([&] { return !device.find<int>("name"); }));
  EXPECT_TRUE(device.publish("name", second));
}

TEST_P(EveryDevice, RefusesInvalidPublishAndFindCalls) {
  const Buffer<int> buffer = device.upload(std::vector{1});
  EXPECT_THROW(device.publish("", buffer), InvalidArgument);
  EXPECT_THROW(device.publish(std::string(256, 'x'), buffer), InvalidArgument);
  EXPECT_THROW(device.publish("nothing", Buffer<int>()), InvalidArgument);

  const Buffer<int> poisoned = device.allocate<int>(1);
  device.submit(test_kernels::fail_on, buffer, poisoned);
  EXPECT_THROW(device.publish("poisoned", poisoned), TaskFailed);

  device.publish("whole", buffer);
  EXPECT_THAT([&] { return device.find<float>("whole"); }, throws<InvalidArgument>("In<int32>", "In<float32>"));
}

}  // namespace
}  // namespace yoke::testing
