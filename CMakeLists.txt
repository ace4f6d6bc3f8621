cmake_minimum_required(VERSION 3.26)
project(basketry LANGUAGES NONE)

string(CONCAT advice
  "basketry has a C++20 kernel, which pip must compile when there is no wheel for this system. "
  "Install a compiler and try again. On Debian or Ubuntu: apt install g++. On Fedora: dnf install "
  "gcc-c++. On macOS: xcode-select --install. On Windows: Visual Studio's Build Tools for C++.")
include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
  message(FATAL_ERROR "No C++ compiler was found. ${advice}")
endif()
enable_language(CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

include(CheckSourceCompiles)
check_source_compiles(CXX "#include <bit>\nint main() { return std::bit_cast<int>(0u); }" HAS_CPP20)
if(NOT HAS_CPP20)
  message(FATAL_ERROR "${CMAKE_CXX_COMPILER} is too old. ${advice}")
endif()
check_source_compiles(CXX "using Pair = int __attribute__((vector_size(8)));
  int main() { return __builtin_shufflevector(Pair{}, Pair{}, 0, 1)[0]; }" HAS_VECTOR_TYPES)
option(BASKETRY_STANDARD_CPP "Use no extension of GCC or clang, as with MSVC" OFF)

find_package(Threads REQUIRED)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

# What every part of the kernel is compiled with.
add_library(kernel_options INTERFACE)
target_include_directories(kernel_options INTERFACE kernel)
target_link_libraries(kernel_options INTERFACE Threads::Threads)
if(MSVC)
  target_compile_options(kernel_options INTERFACE /utf-8)
else()
  # Fused multiplications would round differently on ARM64, and so order ties differently.
  target_compile_options(kernel_options INTERFACE -Wall -Wextra -ffp-contract=off)
endif()
if(MINGW)
  target_link_options(kernel_options INTERFACE -static)
  # GCC spills wide vectors to a stack that Windows does not align for them.
  target_compile_options(kernel_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-Wa,-muse-unaligned-vector-move>)
endif()

file(GLOB sources CONFIGURE_DEPENDS kernel/*/*.cpp)
list(FILTER sources EXCLUDE REGEX "variant.cpp$")
# The macros of windows.h must not reach the other files.
set_source_files_properties(kernel/base/platform.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Symbols are stripped on installing, unless `-Cinstall.strip=false` keeps them for a profiler.
nanobind_add_module(_kernel STABLE_ABI NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(_kernel PRIVATE kernel_options)

# The search is compiled once for each instruction set, and one is chosen at run time.
function(add_variant name vector_bits)
  add_library(${name} OBJECT kernel/auto/variant.cpp)
  target_compile_definitions(${name} PRIVATE BASKETRY_VARIANT=${name} BASKETRY_VECTOR_BITS=${vector_bits})
  if(NOT MSVC)
    # Pairing two fields in one load stalls after they were stored one by one.
    target_compile_options(${name} PRIVATE -fno-tree-slp-vectorize)
  endif()
  target_link_libraries(${name} PRIVATE kernel_options)
  target_link_libraries(_kernel PRIVATE ${name})
endfunction()

add_variant(portable 128)
if(BASKETRY_STANDARD_CPP OR MSVC OR NOT HAS_VECTOR_TYPES)
  target_compile_definitions(kernel_options INTERFACE BASKETRY_STANDARD_CPP)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_definitions(kernel_options INTERFACE BASKETRY_X86)
  add_variant(avx2 256)
  add_variant(avx512 512)
endif()

install(TARGETS _kernel LIBRARY DESTINATION basketry)
