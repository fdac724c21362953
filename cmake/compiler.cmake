# How every file is compiled. A build type adds its own flags; with none, the code is optimised.
# Only clang has libFuzzer.
if(NOT FUMO_SANITIZE MATCHES fuzzer AND
   (NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16))
  message(FATAL_ERROR "Fumo needs GCC 16 or newer, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} "
                      "${CMAKE_CXX_COMPILER_VERSION}. Install g++-16, and set CXX=g++-16.")
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(CMAKE_COMPILE_WARNING_AS_ERROR ON CACHE BOOL "Treat compiler warnings as errors")
set(FUMO_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

if(FUMO_SANITIZE)
  add_compile_options(-O1 -g1 -fno-omit-frame-pointer -fsanitize=${FUMO_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${FUMO_SANITIZE})
elseif(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2)
endif()
# Contraction would round differently from generated kernels, and every tier must give the same bits.
add_compile_options(-ffp-contract=off -Wall -Wextra)
add_link_options(LINKER:--as-needed,--enable-new-dtags)
include_directories(${PROJECT_SOURCE_DIR})

find_program(CCACHE ccache)
if(CCACHE)
  # With a base folder, clones in different places share their results.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

# The extension is renamed into place, so that a Ruby that starts during a build never finds half of it.
string(REPLACE "-o <TARGET>" "-o <TARGET>.new" CMAKE_CXX_CREATE_SHARED_MODULE "${CMAKE_CXX_CREATE_SHARED_MODULE}")
list(APPEND CMAKE_CXX_CREATE_SHARED_MODULE "<CMAKE_COMMAND> -E rename <TARGET>.new <TARGET>")
