set(YOKE_WORKLOADS align phylo heat solvate npb)
set(YOKE_WORKLOADS ${YOKE_WORKLOADS} PARENT_SCOPE)

foreach(folder text ${YOKE_WORKLOADS})
  add_subdirectory(${folder})
endforeach()
