# Libraries that take the place of NVIDIA's when bin/stand-in puts this folder first on the loader's path.
find_package(Boost QUIET CONFIG COMPONENTS context)
if(NOT Boost_FOUND)
  message(STATUS "The CUDA stand-in is left out: it needs Boost.Context.")
  return()
endif()

function(stand_in_library name file_name)
  add_library(${name} SHARED ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX "" OUTPUT_NAME ${file_name} CXX_VISIBILITY_PRESET default)
  target_link_libraries(${name} PRIVATE fumo_libraries cuda_headers)
  add_dependencies(stand_in ${name})
endfunction()

add_custom_target(stand_in ALL)

stand_in_library(stand_in_driver libcuda.so.1 driver.cpp streams.cpp modules.cpp graphs.cpp gpu.cpp blocks.cpp)
target_link_libraries(stand_in_driver PRIVATE Boost::context)

stand_in_library(stand_in_nvrtc libnvrtc.so.${CUDAToolkit_VERSION_MAJOR} nvrtc.cpp)
target_compile_definitions(stand_in_nvrtc PRIVATE
  HOST_COMPILER="${CMAKE_CXX_COMPILER}"
  PROJECT_FOLDER="${PROJECT_SOURCE_DIR}"
  KERNEL_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/kernels"
  REAL_NVRTC="${CUDA_nvrtc_LIBRARY}")

stand_in_library(stand_in_cublas libcublas.so.${CUDAToolkit_VERSION_MAJOR} cublas.cpp)
target_link_libraries(stand_in_cublas PRIVATE stand_in_driver)

stand_in_library(stand_in_sort libfumo_sort.so sort/sort_module.cpp)
target_link_libraries(stand_in_sort PRIVATE stand_in_driver)

find_path(CUDNN_INCLUDE_DIR cudnn_graph.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(CUDNN_INCLUDE_DIR)
  stand_in_library(stand_in_cudnn libcudnn.so.9 cudnn.cpp)
  target_include_directories(stand_in_cudnn SYSTEM PRIVATE ${CUDNN_INCLUDE_DIR})
  target_link_libraries(stand_in_cudnn PRIVATE stand_in_driver)
endif()
