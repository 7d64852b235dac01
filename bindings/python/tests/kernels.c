// A plugin for the tests.

#include <stdint.h>
#include <unistd.h>
#include <yoke/yoke.h>

static yoke_status plan_saxpy(const yoke_operand* operands, yoke_plan* plan, void* context) {
  (void)plan, (void)context;
  return operands[1].size == operands[2].size ? YOKE_OK : yoke_fail(YOKE_INVALID_ARGUMENT, "the lengths differ");
}

static yoke_status saxpy(yoke_team* team, yoke_operand* operands, void* context) {
  (void)team, (void)context;
  const float scale = *(const float*)operands[0].data;
  const float* x = operands[1].data;
  float* y = operands[2].data;
  for (size_t i = 0; i < operands[2].size; ++i) y[i] += scale * x[i];
  return YOKE_OK;
}

typedef struct {
  int32_t first;
  int32_t step;
} Series;

static yoke_status plan_series(const yoke_operand* operands, yoke_plan* plan, void* context) {
  (void)context;
  plan->result_size = operands[1].size;
  return YOKE_OK;
}

/// Returns the terms of an arithmetic series at the indices in the table.
static yoke_status series(yoke_team* team, yoke_operand* operands, void* context) {
  (void)team, (void)context;
  const Series given = *(const Series*)operands[0].data;
  const uint8_t* indices = operands[1].data;
  int64_t* terms = operands[2].data;
  for (size_t i = 0; i < operands[2].size; ++i) terms[i] = given.first + (int64_t)given.step * indices[i];
  return YOKE_OK;
}

/// Runs until the file named in the table exists, or the task is cancelled.
static yoke_status hold(yoke_team* team, yoke_operand* operands, void* context) {
  (void)context;
  while (access(operands[0].data, F_OK) != 0 && yoke_team_status(team) == YOKE_OK) usleep(1000);
  return yoke_team_status(team);
}

yoke_status yoke_plugin_v1(yoke_registry* registry) {
  const int of_saxpy[] = {YOKE_FLOAT32, YOKE_IN + YOKE_FLOAT32, YOKE_IN_OUT + YOKE_FLOAT32};
  const yoke_type members[] = {YOKE_INT32, YOKE_INT32};
  yoke_type series_type = 0;
  yoke_struct_type(members, 2, &series_type);
  const int of_series[] = {series_type, YOKE_TABLE + YOKE_UINT8, YOKE_RESULT + YOKE_INT64};
  const int of_hold[] = {YOKE_TABLE + YOKE_UINT8};
  yoke_add_kernel(registry, "test.saxpy", of_saxpy, 3, plan_saxpy, saxpy, NULL);
  yoke_add_kernel(registry, "test.series", of_series, 3, plan_series, series, NULL);
  return yoke_add_kernel(registry, "test.hold", of_hold, 1, NULL, hold, NULL);
}
