target_link_libraries(cpu PUBLIC ${SLEEF_LIBRARY})

# The loops read one block of memory as several types. No option here changes a value.
set(loops runtime/cpu/loops)
set(loop_options -O3 -fno-math-errno -fno-trapping-math -fno-strict-aliasing)
set_source_files_properties(${loops}/baseline.cpp PROPERTIES COMPILE_OPTIONS "${loop_options}")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND loop_options -mavx2 -mfma)
  set_source_files_properties(${loops}/avx2.cpp PROPERTIES COMPILE_OPTIONS "${loop_options}")
  list(APPEND loop_options -mavx512f -mavx512vl -mavx512bw -mavx512dq -mprefer-vector-width=512)
  set_source_files_properties(${loops}/avx512.cpp PROPERTIES COMPILE_OPTIONS "${loop_options}")
endif()
