cmake_minimum_required(VERSION 3.18...3.31)
project(ugm VERSION 0.2.0 LANGUAGES CXX)

option(UGM_PYTHON "Build and install the Python extension, in place of the C++ library" ON)
option(UGM_TESTS "Build the C++ checks, which CI runs under sanitizers" OFF)
option(UGM_FUZZ "Build the fuzzer of the .dd reader, which needs Clang" OFF)
option(UGM_LOG_WORK "Log the counted work of each call site, for python -m bench.work" OFF)
option(UGM_UNITY "Compile each folder as one unit, which shortens a full build" ON)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
find_package(Threads REQUIRED)

# What the project's own code is compiled with. None of it reaches the library's users.
# Fused multiply-adds would break exact sums. Nothing reads the flags of floats, and GCC needs to
# know that to turn a choice into vectors. The kernels' vectors never cross a file, so the warning
# about their calling convention does not apply.
add_library(ugm_internal INTERFACE)
target_include_directories(ugm_internal INTERFACE cpp)
if(UGM_LOG_WORK)
  target_compile_definitions(ugm_internal INTERFACE UGM_LOG_WORK)
endif()
if(NOT MSVC)
  target_compile_options(ugm_internal INTERFACE -ffp-contract=off -fno-trapping-math -Wall -Wno-psabi)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")  # clang-cl
  target_compile_options(ugm_internal INTERFACE /clang:-ffp-contract=off -Wno-psabi)
else()
  target_compile_options(ugm_internal INTERFACE /bigobj /permissive-)
  message(WARNING "MSVC builds slow, scalar kernels. For vector ones, use clang-cl: -T ClangCL")
endif()

# The kernels stay apart, since each has its own instruction set. So do the two copies of the
# message passing, which are large enough to keep a core busy on their own.
function(ugm_unite_folders target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX "^cpp/(kernels/|message_passing/grid_)")
  foreach(source IN LISTS sources)
    string(REGEX REPLACE "^cpp/([^/]*)/.*" "\\1" folder ${source})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${UGM_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

file(GLOB sources RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS cpp/*/*.cpp)
list(FILTER sources EXCLUDE REGEX "^cpp/(bindings/|tests/|kernels/avx)")
add_library(ugm_core STATIC ${sources})
add_library(ugm::ugm ALIAS ugm_core)
set_target_properties(ugm_core PROPERTIES EXPORT_NAME ugm OUTPUT_NAME ugm)
target_compile_features(ugm_core PUBLIC cxx_std_17)
target_include_directories(ugm_core INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>)
target_link_libraries(ugm_core PUBLIC Threads::Threads PRIVATE $<BUILD_INTERFACE:ugm_internal>)
ugm_unite_folders(ugm_core)

# On Windows only Clang will do: MSVC has no vector types, and GCC misaligns wide ones on the stack.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64"
   AND (NOT WIN32 OR CMAKE_CXX_COMPILER_ID STREQUAL "Clang"))
  target_sources(ugm_core PRIVATE cpp/kernels/avx2.cpp cpp/kernels/avx512.cpp)
  target_compile_definitions(ugm_core PRIVATE UGM_X86_KERNELS)
  # Otherwise a kernel's speed changes by a tenth with where the linker happens to put it.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    set(aligned "-falign-functions=64;-falign-loops=32")
  endif()
  set_source_files_properties(cpp/kernels/avx2.cpp PROPERTIES COMPILE_OPTIONS "-mavx2;${aligned}")
  set_source_files_properties(cpp/kernels/avx512.cpp PROPERTIES COMPILE_OPTIONS
    "-mavx512f;-mavx512vl;-mavx512dq;-mavx512bw;${aligned}")
endif()

if(UGM_PYTHON)
  set(PYBIND11_FINDPYTHON ON)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB bindings RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${bindings})
  target_link_libraries(_core PRIVATE ugm_core ugm_internal)
  ugm_unite_folders(_core)
  install(TARGETS _core DESTINATION ugm_solver)
else()
  include(cmake/install.cmake)
endif()

if(UGM_TESTS)
  enable_testing()
  file(GLOB checks CONFIGURE_DEPENDS cpp/tests/*_check.cpp)
  foreach(source IN LISTS checks)
    get_filename_component(check ${source} NAME_WE)
    add_executable(${check} ${source})
    target_link_libraries(${check} PRIVATE ugm_core ugm_internal)
    add_test(NAME ${check} COMMAND ${check})
  endforeach()
endif()

if(UGM_FUZZ)
  file(GLOB reader RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
    cpp/core/*.cpp cpp/model/*.cpp cpp/io/*.cpp)
  add_executable(fuzz_dd cpp/tests/fuzz_dd.cpp ${reader})
  ugm_unite_folders(fuzz_dd)
  target_link_libraries(fuzz_dd PRIVATE ugm_internal)
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(fuzz_dd PRIVATE -O1 -g1 -D_GLIBCXX_ASSERTIONS ${sanitizers})
  target_link_options(fuzz_dd PRIVATE ${sanitizers})
endif()
