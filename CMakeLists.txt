cmake_minimum_required(VERSION 4.4)
project(Fumo LANGUAGES CXX)

option(FUMO_CUDA "Build the CUDA back end where the CUDA Toolkit is installed" ON)
option(FUMO_TESTS "Build the tests" ON)
option(FUMO_UNITY "Compile each folder as one file: quicker from nothing, slower after an edit" ON)

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/parts.cmake)

fumo_part(engine SOURCES engine/*.cpp EXCEPT "^engine/methods/")
fumo_part(methods SOURCES engine/methods/*.cpp)
fumo_part(jit SOURCES jit/*.cpp EXCEPT "^jit/nvrtc")
fumo_part(kernel_cache SOURCES kernel_cache/*.cpp)
fumo_part(runtime SOURCES runtime/*.cpp EXCEPT "^runtime/(cpu|cuda)/")
fumo_part(cpu SOURCES runtime/cpu/*.cpp EXCEPT "^runtime/cpu/routines/")
fumo_part(cpu_routines SOURCES runtime/cpu/routines/*.cpp)
fumo_embed_templates(templates)
target_compile_definitions(runtime PRIVATE FUMO_WITH_CUDA=$<BOOL:${FUMO_WITH_CUDA}>)
include(runtime/cpu/CMakeLists.txt OPTIONAL)
include(runtime/cpu/routines/CMakeLists.txt OPTIONAL)

if(FUMO_WITH_CUDA)
  fumo_part(cuda SOURCES runtime/cuda/*.cpp jit/nvrtc*.cpp EXCEPT "^runtime/cuda/routines/" USES cuda_headers)
  fumo_part(cuda_routines SOURCES runtime/cuda/routines/*.cpp USES cuda_headers)
  include(runtime/cuda/routines/CMakeLists.txt OPTIONAL)
endif()
get_property(fumo_parts GLOBAL PROPERTY FUMO_PARTS)

fumo_objects(binding SOURCES ruby_ext/ext/*.cpp EXCEPT "^ruby_ext/ext/cuda/" USES ruby_headers)
set_source_files_properties(ruby_ext/ext/devices.cpp PROPERTIES COMPILE_DEFINITIONS FUMO_WITH_CUDA=$<BOOL:${FUMO_WITH_CUDA}>)
add_library(fumo_ext MODULE)
target_link_libraries(fumo_ext PRIVATE binding ${fumo_parts})
if(FUMO_WITH_CUDA)
  fumo_objects(cuda_binding SOURCES ruby_ext/ext/cuda/*.cpp USES ruby_headers cuda_headers)
  target_link_libraries(fumo_ext PRIVATE cuda_binding)
endif()
set_target_properties(fumo_ext PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY lib/fumo)
# With few exported symbols there is little to relocate, and nothing to clash with another extension.
target_link_options(fumo_ext PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/extension.map)
# Where it finds the sort module. As a RUNPATH, it gives way to the stand-in's on LD_LIBRARY_PATH.
set_target_properties(fumo_ext PROPERTIES BUILD_RPATH $ORIGIN)

# Only tests follow.
if(NOT FUMO_TESTS)
  return()
endif()

if(FUMO_SANITIZE MATCHES fuzzer)
  add_subdirectory(tests/fuzz fuzz)
endif()

# Tests compile several times faster unoptimised, and spend their time in the engine.
fumo_objects(test_cases SOURCES tests/cpp/*.cpp EXCEPT "^tests/cpp/cuda/")
target_compile_options(test_cases PRIVATE -O0)
set_source_files_properties(tests/cpp/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(tests/cpp/random_program.cpp PROPERTIES COMPILE_OPTIONS -O1)
add_executable(fumo_tests)
target_link_libraries(fumo_tests PRIVATE ${fumo_parts} test_cases)

if(FUMO_WITH_CUDA)
  fumo_objects(cuda_test_cases SOURCES tests/cpp/cuda/*.cpp USES cuda_headers)
  target_compile_options(cuda_test_cases PRIVATE -O0)
  target_link_libraries(fumo_tests PRIVATE cuda_test_cases)
  set_target_properties(fumo_tests PROPERTIES BUILD_RPATH $ORIGIN/lib/fumo)
  add_subdirectory(tests/cuda_stand_in stand_in)
endif()
