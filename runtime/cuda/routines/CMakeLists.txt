# CUB's radix sort, as a module beside the extension. GPUs without code of their own compile the PTX once.
set(sort_source ${PROJECT_SOURCE_DIR}/runtime/cuda/routines/sort_module)
set(sort_module ${PROJECT_BINARY_DIR}/lib/fumo/libfumo_sort.so)
add_custom_command(
  OUTPUT ${sort_module}
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O2 -shared -Xcompiler=-fPIC,-fvisibility=hidden
          -I${PROJECT_SOURCE_DIR} -gencode=arch=compute_75,code=compute_75 -gencode=arch=compute_80,code=sm_80
          -gencode=arch=compute_90,code=sm_90 ${sort_source}.cu -o ${sort_module}
  DEPENDS ${sort_source}.cu ${sort_source}.hpp
  COMMENT "Building the GPU sort module"
  VERBATIM)
add_custom_target(fumo_sort DEPENDS ${sort_module})
add_dependencies(cuda_routines fumo_sort)
