cmake_minimum_required(VERSION 3.20)
project(polyshade-examples C CXX)

find_package(polyshade 0.1 REQUIRED)

add_executable(translate translate.c)
target_link_libraries(translate polyshade::polyshade)

add_executable(threads threads.cpp)
target_compile_features(threads PRIVATE cxx_std_17)
target_link_libraries(threads polyshade::static)
