// Tests that structs of one size are told apart by their members.

#include "support/matchers.hpp"
#include "support/private_server.hpp"
#include "yoke/yoke.h"
#include "yoke/yoke.hpp"

namespace yoke::testing {
namespace {

struct Particle {
  float mass;
  std::int32_t kind;
};
struct Renamed {
  float weight;
  std::int32_t species;
};
struct Swapped {
  std::int32_t kind;
  float mass;
};

template <class T>
constexpr Kernel<In<T>, Result<float>> first_mass{"layout.first_mass"};

Device open_with_first_mass() {
  Registry kernels;
  kernels.add(first_mass<Particle>, {.plan = [](Extent) { return Plan{.result_size = 1}; },
                                     .cpu = [](Team&, std::span<const Particle> particles,
                                               Result<float> mass) { mass.elements()[0] = particles[0].mass; }});
  return open("cpu", {.kernels = kernels});
}

class StructLayouts : public ::testing::TestWithParam<std::string> {
 protected:
  PrivateServer server{"unix", open_with_first_mass()};
  Device device = GetParam() == "cpu" ? open_with_first_mass() : server.connect();
};

INSTANTIATE_TEST_SUITE_P(Kinds, StructLayouts, ::testing::Values("cpu", "unix"));

TEST_P(StructLayouts, MustMatchTheKernelsWhateverTheNames) {
  EXPECT_THAT(device.run(first_mass<Renamed>, std::vector{Renamed{2.5F, 1}}), ElementsAre(2.5F));
  EXPECT_THAT(
      [&] {
        device.run(first_mass<Swapped>, std::vector{Swapped{1, 2.5F}});
      },
      throws<InvalidArgument>("layout.first_mass"));
}

TEST_P(StructLayouts, MustMatchAPublishedBuffers) {
  const Buffer<Particle> particles = device.upload(std::vector{Particle{2.5F, 1}});
  device.publish("particles", particles);
  EXPECT_TRUE(device.find<Renamed>("particles"));
  EXPECT_THROW((void)device.find<Swapped>("particles"), InvalidArgument);
}

TEST(StructLayoutsInC, MustMatchTheKernels) {
  const PrivateServer server("unix", open_with_first_mass());
  yoke_device* client = nullptr;
  ASSERT_EQ(yoke_open(server.address().c_str(), nullptr, &client), YOKE_OK);
  const auto run_with = [&](const std::array<yoke_type, 2>& members) {
    yoke_type type = 0;
    EXPECT_EQ(yoke_struct_type(members.data(), members.size(), &type), YOKE_OK);
    const Particle particle{2.5F, 1};
    yoke_task* task = yoke_task_new("layout.first_mass");
    yoke_task_add(task, type, &particle, 1);
    yoke_event* event = nullptr;
    yoke_status status = yoke_submit(client, task, &event);
    if (status == YOKE_OK) status = yoke_wait(event);
    yoke_event_free(event);
    return status;
  };
  EXPECT_EQ(run_with({YOKE_FLOAT32, YOKE_INT32}), YOKE_OK) << yoke_message();
  EXPECT_EQ(run_with({YOKE_INT32, YOKE_FLOAT32}), YOKE_INVALID_ARGUMENT);
  yoke_close(client);
}

}  // namespace
}  // namespace yoke::testing
