# How every file is compiled. A build type adds its own flags; with none, the code is optimised.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

option(FUMO_WERROR "Treat compiler warnings as errors" ON)

if(NOT CMAKE_BUILD_TYPE)
  add_compile_options(-O2)
endif()
# Contraction would round differently from generated kernels, and every tier must give the same bits.
add_compile_options(-ffp-contract=off -Wall -Wextra $<$<BOOL:${FUMO_WERROR}>:-Werror>)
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
