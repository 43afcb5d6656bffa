cmake_minimum_required(VERSION 3.16)
project(fraud LANGUAGES CXX)

find_package(limen 0.1 REQUIRED)

add_executable(fraud fraud.cpp)
target_compile_features(fraud PRIVATE cxx_std_17)
target_link_libraries(fraud PRIVATE limen::limen)
