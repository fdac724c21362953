# The libFuzzer targets, which `run` builds with clang.
foreach(name cache_entry manifest)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE engine jit kernel_cache templates)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()

# The parsers that this one runs are Ruby, so it has no use for the other sanitizers.
pkg_check_modules(LIBRUBY REQUIRED IMPORTED_TARGET ruby)
add_executable(fuzz_ruby ruby_parser.cpp)
target_link_libraries(fuzz_ruby PRIVATE ruby_headers PkgConfig::LIBRUBY)
set_target_properties(fuzz_ruby PROPERTIES COMPILE_OPTIONS -O1 LINK_OPTIONS -fsanitize=fuzzer)
