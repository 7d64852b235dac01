# The modules of the runtime. Each sees only its own headers and those of the modules that it uses.

add_library(yoke_api INTERFACE)
target_include_directories(yoke_api INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(yoke_api INTERFACE cxx_std_20)

# What a compiler needs to vectorise the body of a grid loop. None of it changes a value.
add_library(yoke_loop_options INTERFACE)
set(vectorising -fopenmp-simd -fno-math-errno -fno-trapping-math)
list(JOIN vectorising , through_nvcc)
target_compile_options(yoke_loop_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${vectorising}>"
  $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-pass-failed>  # a body that does not vectorise is no mistake
  "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;--expt-relaxed-constexpr;-Xcompiler=${through_nvcc}>")

add_library(yoke_text INTERFACE)
yoke_expose_headers(yoke_text INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/text)

yoke_add_module(core
  SOURCES affinity.cpp batch.cpp block.cpp buffer.cpp builtin_kernels.cpp c_status.cpp control.cpp dependencies.cpp device.cpp
          directory.cpp event.cpp event_state.cpp failure.cpp fork.cpp invocation.cpp pipeline.cpp plugin.cpp queue.cpp
          recycler.cpp registry.cpp signature_text.cpp trace.cpp units.cpp waiting.cpp
  USES yoke_api yoke_text fmt::fmt nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
yoke_add_module(scheduler
  SOURCES fair_share_queue.cpp placement.cpp scheduler.cpp suspension.cpp waiting_list.cpp
  USES yoke_core)
yoke_add_module(local
  SOURCES binding.cpp dispatcher.cpp dispatcher_links.cpp dispatcher_resources.cpp local_device.cpp local_task.cpp preemption.cpp
          submission_queue.cpp tenant_status.cpp workers.cpp
  USES yoke_scheduler)
yoke_add_module(cpu
  SOURCES cpu_device.cpp cpu_engine.cpp cpu_team.cpp limits.cpp machine.cpp
  USES yoke_local PkgConfig::hwloc)

if(YOKE_HAS_CUDA)
  yoke_add_module(cuda
    SOURCES context_thread.cpp cuda_device.cpp cuda_engine.cpp gpu_resources.cpp peer_copy.cpp running_task.cpp staged_stream.cpp
    USES yoke_local yoke_cuda_headers)
else()
  yoke_add_module(cuda USES yoke_local)
endif()
yoke_add_stand_in(yoke_cuda cuda/without_toolkit.cpp UNLESS ${YOKE_HAS_CUDA})

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_custom_command(OUTPUT ${generated}/protocol_generated.h
  COMMAND flatbuffers::flatc --cpp --scoped-enums -o ${generated} ${CMAKE_CURRENT_SOURCE_DIR}/wire/protocol.fbs
  DEPENDS wire/protocol.fbs)
add_custom_target(yoke_protocol DEPENDS ${generated}/protocol_generated.h)
yoke_add_module(wire
  SOURCES address.cpp connection.cpp descriptor.cpp inbox.cpp key.cpp mpi.cpp outbox.cpp shared_memory_link.cpp
          sockets.cpp tls_link.cpp
  USES yoke_core OpenSSL::SSL)
add_dependencies(yoke_wire yoke_protocol)
target_include_directories(yoke_wire SYSTEM PUBLIC ${generated}
  $<TARGET_PROPERTY:flatbuffers::flatbuffers,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(yoke_wire PRIVATE YOKE_MPI_MODULE="libyoke-mpi-${PROJECT_VERSION}.so")

yoke_add_module(remote
  SOURCES encoding.cpp
          client/client.cpp client/handles.cpp client/post_submit.cpp client/remote_device.cpp client/remote_task.cpp
          client/remote_trace.cpp client/task_slots.cpp
          server/decoded_submit.cpp server/handle_table.cpp server/pending_inputs.cpp server/server.cpp
          server/session.cpp server/session_manager.cpp
  USES yoke_wire)
yoke_add_module(pool
  SOURCES backup.cpp balancer.cpp partition.cpp pool.cpp pool_backend.cpp pool_backend_base.cpp pool_task.cpp
          replicas.cpp router.cpp sticky_jobs.cpp supervision.cpp
  USES yoke_scheduler)
yoke_add_module(open
  SOURCES cluster.cpp open.cpp open_pool.cpp rank_devices.cpp
  USES yoke_pool yoke_cpu yoke_cuda yoke_remote)
yoke_add_module(grid
  SOURCES batch_accumulation.cpp chain.cpp chain_schedule.cpp collapse_tuner.cpp context.cpp copy_kernels.cpp host_access.cpp line_work.cpp lines.cpp
          loop.cpp machine.cpp moves.cpp part_task.cpp pipeline.cpp row_prefetcher.cpp serial_check.cpp split.cpp storage.cpp
          slab_prefetcher.cpp team_device.cpp team_loop.cpp transfer.cpp validation.cpp
  USES yoke_open yoke_loop_options)
yoke_add_stand_in(yoke_grid grid/without_toolkit.cpp UNLESS ${YOKE_HAS_CUDA})
yoke_add_module(c
  SOURCES buffers.cpp devices.cpp events.cpp kernels.cpp tasks.cpp types.cpp
  USES yoke_open)
target_compile_definitions(yoke_c PRIVATE YOKE_VERSION="${PROJECT_VERSION}")

# What programs and plugins link: the public headers, and the modules' code without their headers.
foreach(variant ${YOKE_VARIANTS})
  yoke_variant_suffix(${variant})
  add_library(yoke${suffix} SHARED)
  foreach(module core scheduler local cpu cuda wire remote pool open grid c)
    target_sources(yoke${suffix} PRIVATE $<TARGET_OBJECTS:yoke_${module}>)
  endforeach()
  target_link_libraries(yoke${suffix} PUBLIC yoke_api PRIVATE $<LINK_ONLY:yoke_open> yoke_cudart${suffix})
  target_link_options(yoke${suffix} PRIVATE LINKER:-Bsymbolic-functions)
  yoke_add_device_code(yoke${suffix} ${variant} grid/copy.cu)
  if(YOKE_HAS_CUDA)
    add_library(yoke_device_code${suffix} OBJECT)
    target_link_libraries(yoke_device_code${suffix} PRIVATE yoke_api)
    yoke_add_device_code(yoke_device_code${suffix} ${variant} cuda/device_code.cu)
    target_link_libraries(yoke${suffix} PRIVATE yoke_device_code${suffix})
  endif()

  add_library(yoke_with_loops${suffix} INTERFACE)
  target_link_libraries(yoke_with_loops${suffix} INTERFACE yoke${suffix} yoke_loop_options)
endforeach()
add_library(yoke::yoke ALIAS yoke)

# What a program needs of CUDA if it links the modules themselves, in place of `yoke`.
add_library(yoke_cuda_support INTERFACE)
target_link_libraries(yoke_cuda_support INTERFACE yoke_cudart)
if(YOKE_HAS_CUDA)
  target_link_libraries(yoke_cuda_support INTERFACE yoke_device_code $<TARGET_OBJECTS:yoke_device_code>)
endif()
add_library(yoke::grid ALIAS yoke_with_loops)
set_target_properties(yoke_with_loops PROPERTIES EXPORT_NAME grid)
yoke_publish(yoke)

if(YOKE_HAS_MPI)
  add_library(yoke_mpi MODULE wire/mpi_module.cpp)
  target_include_directories(yoke_mpi PRIVATE .)
  target_link_libraries(yoke_mpi PRIVATE yoke_api MPI::MPI_CXX)
  set_target_properties(yoke_mpi PROPERTIES OUTPUT_NAME yoke-mpi-${PROJECT_VERSION})
  install(TARGETS yoke_mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
