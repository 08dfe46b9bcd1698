# Defines polyshade::polyshade, which is shared, and polyshade::static.
if(TARGET polyshade::polyshade)
  return()
endif()
get_filename_component(_polyshade "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(polyshade::polyshade SHARED IMPORTED)
if(WIN32)
  set_target_properties(polyshade::polyshade PROPERTIES
    IMPORTED_LOCATION "${_polyshade}/bin/polyshade_c.dll"
    IMPORTED_IMPLIB "${_polyshade}/lib/polyshade_c.dll.lib")
else()
  set_target_properties(polyshade::polyshade PROPERTIES
    IMPORTED_LOCATION "${_polyshade}/lib/libpolyshade${CMAKE_SHARED_LIBRARY_SUFFIX}")
endif()

add_library(polyshade::static STATIC IMPORTED)
separate_arguments(_polyshade_system NATIVE_COMMAND "@SYSTEM_LIBRARIES@")
set_target_properties(polyshade::static PROPERTIES
  IMPORTED_LOCATION "${_polyshade}/lib/${CMAKE_STATIC_LIBRARY_PREFIX}polyshade${CMAKE_STATIC_LIBRARY_SUFFIX}"
  INTERFACE_LINK_LIBRARIES "${_polyshade_system}")

set_target_properties(polyshade::polyshade polyshade::static PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES "${_polyshade}/include")
