# The rooms. Each sees only its own headers and those of the rooms that it links, so none can reach one further down.

pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc)

add_library(yoke_api INTERFACE)
target_include_directories(yoke_api INTERFACE ${PROJECT_SOURCE_DIR}/include)

yoke_add_room(core
  SOURCES affinity.cpp buffer.cpp builtin_kernels.cpp dependencies.cpp device.cpp event.cpp event_state.cpp failure.cpp
          fork.cpp json_text.cpp queue.cpp recycler.cpp registry.cpp trace.cpp units.cpp waiting.cpp
  USES yoke_api fmt::fmt Threads::Threads)
yoke_add_room(scheduler
  SOURCES placement.cpp scheduler.cpp waiting_list.cpp
  USES yoke_core)
yoke_add_room(cpu
  SOURCES block.cpp cpu_device.cpp cpu_task.cpp cpu_team.cpp dispatcher.cpp intake.cpp limits.cpp machine.cpp workers.cpp
  USES yoke_scheduler PkgConfig::hwloc)
yoke_add_room(pool
  SOURCES balancer.cpp courier.cpp open.cpp pool.cpp
  USES yoke_cpu)

# What programs link: the public headers, and the rooms' code without their headers.
add_library(yoke INTERFACE)
add_library(yoke::yoke ALIAS yoke)
target_link_libraries(yoke INTERFACE yoke_api $<LINK_ONLY:yoke_pool>)
