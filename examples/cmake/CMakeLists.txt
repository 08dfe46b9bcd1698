# Builds shaders with polyshade in glslc's place, and builds one again when a file that it includes changes.
#
#     cmake -S . -B build -G Ninja && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(shaders NONE)

find_program(POLYSHADE polyshade REQUIRED)

function(add_shader source)
  get_filename_component(name "${source}" NAME)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.spv")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${POLYSHADE}" glslc ${ARGN} -MD -MF "${output}.d" -o "${output}" "${CMAKE_CURRENT_SOURCE_DIR}/${source}"
    DEPENDS "${source}"
    DEPFILE "${output}.d"
    VERBATIM)
  add_custom_target("${name}" ALL DEPENDS "${output}")
endfunction()

add_shader(shaders/triangle.vert)
add_shader(shaders/tint.hlsl -fshader-stage=fragment)
