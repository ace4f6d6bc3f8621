cmake_minimum_required(VERSION 3.18)
project(basketry LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

option(BASKETRY_PORTABLE_ONLY "Leave out the AVX2 and AVX-512 copies of the search" OFF)

find_package(Threads REQUIRED)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

# What every part of the kernel is compiled with.
add_library(kernel_options INTERFACE)
target_include_directories(kernel_options INTERFACE kernel)
target_compile_options(kernel_options INTERFACE -Wall -Wextra)
target_link_libraries(kernel_options INTERFACE Threads::Threads)

file(GLOB sources CONFIGURE_DEPENDS kernel/*/*.cpp)
list(FILTER sources EXCLUDE REGEX "variant.cpp$")
# Symbols are stripped on installing, unless `-Cinstall.strip=false` keeps them for a profiler.
nanobind_add_module(_kernel NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_kernel PRIVATE kernel_options)

# The search is compiled once for each instruction set, and one is chosen at run time.
function(add_variant name vector_bits)
  add_library(${name} OBJECT kernel/auto/variant.cpp)
  target_compile_definitions(${name} PRIVATE BASKETRY_VARIANT=${name} BASKETRY_VECTOR_BITS=${vector_bits})
  # Pairing two fields in one load stalls after they were stored one by one.
  target_compile_options(${name} PRIVATE -fno-tree-slp-vectorize)
  target_link_libraries(${name} PRIVATE kernel_options)
  target_link_libraries(_kernel PRIVATE ${name})
endfunction()

add_variant(portable 128)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT BASKETRY_PORTABLE_ONLY)
  target_compile_definitions(kernel_options INTERFACE BASKETRY_X86)
  add_variant(avx2 256)
  add_variant(avx512 512)
endif()

install(TARGETS _kernel LIBRARY DESTINATION basketry)
