# nvcc lags behind GCC: CUDA 13.0 takes C++20, and GCC up to 15.
function(fumo_nvcc_accepts result compiler)
  execute_process(COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -ccbin ${compiler} -x cu -E /dev/null
                  RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(FUMO_NVCC_HOST_COMPILER NAMES ${CMAKE_CXX_COMPILER} g++-15 g++-14 g++-13 g++-12 VALIDATOR fumo_nvcc_accepts)
if(NOT FUMO_NVCC_HOST_COMPILER)
  message(FATAL_ERROR "nvcc ${CUDAToolkit_VERSION} accepts no g++ that is installed. Add an older one (g++-12 suits "
                      "every toolkit from 12.3 to 13.0), or leave CUDA out with -DFUMO_CUDA=OFF.")
endif()

# CUB's radix sort, as a module beside the extension. A driver refuses PTX from a newer toolkit, so each family that
# the toolkit knows gets machine code. Later GPUs compile the PTX once.
set(newest_codes compute_90,sm_90)
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  string(APPEND newest_codes ,sm_100,sm_120)
endif()
set(sort_source ${PROJECT_SOURCE_DIR}/runtime/cuda/routines/sort_module)
set(sort_module ${PROJECT_BINARY_DIR}/lib/fumo/libfumo_sort.so)
add_custom_command(
  OUTPUT ${sort_module}
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -O2 -shared -Xcompiler=-fPIC,-fvisibility=hidden
          -ccbin ${FUMO_NVCC_HOST_COMPILER}
          -I${PROJECT_SOURCE_DIR} -gencode=arch=compute_75,code=sm_75 -gencode=arch=compute_80,code=sm_80
          -gencode=arch=compute_90,code=[${newest_codes}] ${sort_source}.cu -o ${sort_module}
  DEPENDS ${sort_source}.cu ${sort_source}.hpp
  COMMENT "Building the GPU sort module"
  VERBATIM)
add_custom_target(fumo_sort DEPENDS ${sort_module})
add_dependencies(cuda_routines fumo_sort)
