target_link_libraries(cpu_routines PUBLIC PkgConfig::HIGHWAY)
# At -O2, GCC vectorises only loops whose length it knows.
target_compile_options(cpu_routines PRIVATE -O3)
