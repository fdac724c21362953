# Finds what the build needs, or names every package that is missing.
set(missing "")
macro(fumo_need found package)
  if(NOT ${found})
    string(APPEND missing " ${package}")
  endif()
endmacro()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(SPDLOG IMPORTED_TARGET spdlog)
fumo_need(SPDLOG_FOUND libspdlog-dev)
pkg_check_modules(XXHASH IMPORTED_TARGET libxxhash)
fumo_need(XXHASH_FOUND libxxhash-dev)
pkg_check_modules(HIGHWAY IMPORTED_TARGET libhwy-contrib libhwy)
fumo_need(HIGHWAY_FOUND libhwy-dev)
find_library(SLEEF_LIBRARY sleef)
fumo_need(SLEEF_LIBRARY libsleef-dev)

# CUDA, LLVM and OpenBLAS are not linked, because Fumo loads them at first use.
find_library(OPENBLAS_LIBRARY libopenblas.so.0)
fumo_need(OPENBLAS_LIBRARY libopenblas0)
file(GLOB llvm_roots /usr/lib/llvm-1[6-9] /usr/lib/llvm-[2-9][0-9])
list(SORT llvm_roots ORDER DESCENDING)
find_path(LLVM_INCLUDE_DIR llvm-c/Core.h HINTS ${llvm_roots} PATH_SUFFIXES include)
fumo_need(LLVM_INCLUDE_DIR llvm-22-dev)

find_program(RUBY ruby REQUIRED)
execute_process(
  COMMAND ${RUBY} -rrbconfig -e "print RbConfig::CONFIG.values_at('rubyhdrdir', 'rubyarchhdrdir').join(';')"
  OUTPUT_VARIABLE ruby_include_dirs COMMAND_ERROR_IS_FATAL ANY)
find_file(ruby_header ruby.h PATHS ${ruby_include_dirs} NO_DEFAULT_PATH NO_CACHE)
fumo_need(ruby_header ruby-dev)

if(missing)
  message(FATAL_ERROR "Fumo needs more packages. On Debian or Ubuntu:\n  apt-get install${missing}")
endif()

# What every part compiles and links against.
add_library(fumo_libraries INTERFACE)
target_link_libraries(fumo_libraries INTERFACE PkgConfig::SPDLOG PkgConfig::XXHASH Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(fumo_libraries SYSTEM INTERFACE ${LLVM_INCLUDE_DIR})
add_library(ruby_headers INTERFACE)
target_include_directories(ruby_headers SYSTEM INTERFACE ${ruby_include_dirs})
# Ruby's headers include <cstdbool>, which is deprecated with a #warning.
target_compile_options(ruby_headers INTERFACE -Wno-cpp)
# Ruby's `raise` skips the code that clears ASan's marks on the stack, which would then blame the next call.
if(FUMO_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_compile_options(ruby_headers INTERFACE --param=asan-stack=0)
endif()

if(FUMO_CUDA)
  find_package(CUDAToolkit 12.3 QUIET)
endif()
if(FUMO_CUDA AND CUDAToolkit_FOUND)
  set(FUMO_WITH_CUDA ON)
  set(summary "Fumo is built for the CPU and for CUDA ${CUDAToolkit_VERSION}.")
  add_library(cuda_headers INTERFACE)
  target_include_directories(cuda_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
  cmake_path(GET CUDA_nvrtc_LIBRARY PARENT_PATH cuda_library_dir)
  target_compile_definitions(cuda_headers INTERFACE FUMO_CUDA_LIBRARY_DIR="${cuda_library_dir}")
elseif(FUMO_CUDA)
  set(summary "Fumo is built for the CPU only: no CUDA Toolkit (12.3 or newer) was found.")
else()
  set(summary "Fumo is built for the CPU only: FUMO_CUDA is off.")
endif()
message(STATUS ${summary})
file(WRITE ${PROJECT_BINARY_DIR}/summary.txt "${summary}\n")
