# An object library of the files that match SOURCES (recursive globs) but not EXCEPT (a regular expression).
function(fumo_objects name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" EXCEPT "SOURCES;USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${arg_SOURCES})
  if(arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX ${arg_EXCEPT})
  endif()
  if(NOT sources)
    set(sources ${PROJECT_BINARY_DIR}/empty.cpp)
    file(CONFIGURE OUTPUT ${sources} CONTENT "")
  endif()
  add_library(${name} OBJECT ${sources})
  target_link_libraries(${name} PUBLIC fumo_libraries PRIVATE ${arg_USES})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${FUMO_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Objects that go into both the extension and the C++ tests.
function(fumo_part name)
  fumo_objects(${ARGV})
  set_property(GLOBAL APPEND PROPERTY FUMO_PARTS ${name})
endfunction()

# A part that holds the text of each file in templates/.
function(fumo_embed_templates name)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/templates templates/*)
  list(FILTER files EXCLUDE REGEX "^templates\\.[ch]pp$")
  list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/templates/ OUTPUT_VARIABLE paths)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  set(table ${PROJECT_BINARY_DIR}/generated/template_table.inc)
  add_custom_command(
    OUTPUT ${table}
    COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -DOUTPUT=${table} -P ${script}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/templates
    DEPENDS ${paths} ${script}
    VERBATIM)
  fumo_part(${name} SOURCES templates/templates.cpp)
  target_sources(${name} PRIVATE ${table})
  target_include_directories(${name} PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()
