// A kernel of your own in C: y += scale * x, with y resident on the device.
//
//   cc saxpy.c $(pkg-config --cflags --libs yoke) -o saxpy
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <yoke/yoke.h>

static yoke_status plan_saxpy(const yoke_operand* operands, yoke_plan* plan, void* context) {
  (void)context;
  if (operands[1].size != operands[2].size) return yoke_fail(YOKE_INVALID_ARGUMENT, "x and y must be equally long");
  plan->work = 2.0 * (double)operands[1].size;
  plan->max_threads = SIZE_MAX;
  return YOKE_OK;
}

static void saxpy_piece(size_t begin, size_t end, int member, void* context) {
  (void)member;
  const yoke_operand* operands = context;
  const float scale = *(const float*)operands[0].data;
  const float* x = operands[1].data;
  float* y = operands[2].data;
  for (size_t i = begin; i < end; ++i) y[i] += scale * x[i];
}

static yoke_status saxpy_on_cpu(yoke_team* team, yoke_operand* operands, void* context) {
  (void)context;
  return yoke_parallel_for(team, operands[1].size, saxpy_piece, operands);
}

static void check(yoke_status status) {
  if (status == YOKE_OK) return;
  fprintf(stderr, "%s\n", yoke_message());
  exit(1);  // NOLINT(concurrency-mt-unsafe): no other thread exits
}

int main(void) {
  const int parameters[] = {YOKE_FLOAT32, YOKE_IN + YOKE_FLOAT32, YOKE_IN_OUT + YOKE_FLOAT32};
  yoke_options* options = NULL;
  yoke_device* device = NULL;
  check(yoke_options_new(&options));
  check(yoke_add_kernel(yoke_options_kernels(options), "demo.saxpy", parameters, 3, plan_saxpy, saxpy_on_cpu, NULL));
  check(yoke_open("cpu", options, &device));
  yoke_options_free(options);

  const float scale = 2;
  const float x[] = {3, 4, 5};
  float host_y[] = {1, 1, 1};
  yoke_buffer* y = NULL;
  check(yoke_upload(device, YOKE_FLOAT32, host_y, 3, &y));
  yoke_task* task = yoke_task_new("demo.saxpy");
  yoke_task_add(task, YOKE_FLOAT32, &scale, 1);
  yoke_task_add(task, YOKE_FLOAT32, x, 3);  // travels with the task
  yoke_task_add_buffer(task, y);
  check(yoke_submit(device, task, NULL));  // returns at once
  check(yoke_read(device, y, YOKE_FLOAT32, host_y, 3));
  printf("y[0] = %g\n", host_y[0]);

  yoke_buffer_free(y);
  yoke_close(device);
  return 0;
}
