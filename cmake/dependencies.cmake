# `fumo_libraries` is what every part compiles and links against. CUDA, LLVM and OpenBLAS give their headers
# alone, because Fumo loads them at first use.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(PACKAGES REQUIRED IMPORTED_TARGET spdlog fmt libxxhash)
add_library(fumo_libraries INTERFACE)
target_link_libraries(fumo_libraries INTERFACE PkgConfig::PACKAGES Threads::Threads ${CMAKE_DL_LIBS})

file(GLOB llvm_roots /usr/lib/llvm-1[6-9] /usr/lib/llvm-[2-9][0-9])
find_path(LLVM_INCLUDE_DIR llvm-c/Core.h HINTS ${llvm_roots} PATH_SUFFIXES include REQUIRED)
target_include_directories(fumo_libraries SYSTEM INTERFACE ${LLVM_INCLUDE_DIR})

find_program(RUBY ruby REQUIRED)
execute_process(
  COMMAND ${RUBY} -rrbconfig -e "print RbConfig::CONFIG.values_at('rubyhdrdir', 'rubyarchhdrdir').join(';')"
  OUTPUT_VARIABLE ruby_include_dirs COMMAND_ERROR_IS_FATAL ANY)
add_library(ruby_headers INTERFACE)
target_include_directories(ruby_headers SYSTEM INTERFACE ${ruby_include_dirs})

if(FUMO_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(FUMO_CUDA AND CUDAToolkit_FOUND)
  set(FUMO_WITH_CUDA ON)
  set(summary "Fumo is built for the CPU and for CUDA ${CUDAToolkit_VERSION}.")
  add_library(cuda_headers INTERFACE)
  target_include_directories(cuda_headers SYSTEM INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(cuda_headers INTERFACE FUMO_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
elseif(FUMO_CUDA)
  set(summary "Fumo is built for the CPU only: no CUDA Toolkit (12 or newer) was found.")
else()
  set(summary "Fumo is built for the CPU only: FUMO_CUDA is off.")
endif()
message(STATUS ${summary})
file(WRITE ${PROJECT_BINARY_DIR}/summary.txt "${summary}\n")
