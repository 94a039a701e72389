cmake_minimum_required(VERSION 3.18...3.31)
project(ugm LANGUAGES CXX)

option(UGM_PYTHON "Build the Python extension" ON)
option(UGM_TESTS "Build the C++ self-check, which CI runs under sanitizers" OFF)
option(UGM_FUZZ "Build the fuzzer of the .dd reader, which needs Clang" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
find_package(Threads REQUIRED)

set(UGM_READER
  cpp/io/dd_block.cpp
  cpp/io/dd_line.cpp
  cpp/io/dd_reader.cpp
  cpp/model/builder.cpp
  cpp/model/model.cpp
  cpp/model/transform.cpp)
add_library(ugm_core STATIC
  cpp/search/messages_narrow.cpp
  cpp/search/messages_wide.cpp
  cpp/core/batch.cpp
  cpp/costs/scale.cpp
  cpp/search/certificate.cpp
  cpp/search/crew.cpp
  cpp/search/goal.cpp
  cpp/search/heuristics.cpp
  cpp/search/linear.cpp
  cpp/search/prover.cpp
  cpp/search/region.cpp
  cpp/search/tree.cpp
  cpp/search/two_sided.cpp
  cpp/search/koopmans.cpp
  cpp/search/monitor.cpp
  cpp/search/refinement.cpp
  cpp/search/solve.cpp
  cpp/costs/survey.cpp
  cpp/kernels/dispatch.cpp
  cpp/kernels/portable.cpp
  cpp/model/arrays.cpp
  cpp/model/edit_problem.cpp
  cpp/search/edit_distance.cpp
  ${UGM_READER})
target_sources(ugm_core PRIVATE
  cpp/symmetry/automorphisms.cpp
  cpp/symmetry/movable.cpp
  cpp/symmetry/partition.cpp
  cpp/symmetry/sides.cpp
  cpp/symmetry/symmetry.cpp
  cpp/symmetry/twins.cpp)
target_sources(ugm_core PRIVATE
  cpp/two_sided/halpern.cpp
  cpp/two_sided/layout.cpp
  cpp/two_sided/line_prices.cpp
  cpp/two_sided/local_search.cpp
  cpp/two_sided/program.cpp
  cpp/two_sided/proof.cpp
  cpp/two_sided/rounding.cpp
  cpp/two_sided/terms.cpp
  cpp/two_sided/two_sided.cpp)
target_sources(ugm_core PRIVATE
  cpp/qap/dense_assignment.cpp
  cpp/qap/gilmore_lawler.cpp
  cpp/qap/products.cpp
  cpp/qap/relaxation.cpp
  cpp/qap/remainder.cpp
  cpp/qap/side.cpp
  cpp/qap/tabu.cpp)
target_include_directories(ugm_core PUBLIC cpp)
target_link_libraries(ugm_core PUBLIC Threads::Threads)

if(MSVC)
  target_compile_options(ugm_core PUBLIC /bigobj /permissive-)
else()
  # Fused multiply-adds would break exact sums. The kernels' vectors never cross a file, so the
  # warning about their calling convention does not apply.
  target_compile_options(ugm_core PUBLIC -ffp-contract=off -Wall -Wno-psabi)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
    target_sources(ugm_core PRIVATE cpp/kernels/avx2.cpp cpp/kernels/avx512.cpp)
    target_compile_definitions(ugm_core PRIVATE UGM_X86_KERNELS)
    set_source_files_properties(cpp/kernels/avx2.cpp PROPERTIES COMPILE_OPTIONS "-mavx2")
    set_source_files_properties(cpp/kernels/avx512.cpp PROPERTIES COMPILE_OPTIONS
      "-mavx512f;-mavx512vl;-mavx512dq;-mavx512bw")
  endif()
endif()

if(UGM_PYTHON)
  set(PYBIND11_FINDPYTHON ON)
  find_package(pybind11 CONFIG REQUIRED)
  pybind11_add_module(_core NO_EXTRAS
    cpp/bindings/graphs.cpp cpp/bindings/model.cpp cpp/bindings/module.cpp cpp/bindings/solve.cpp)
  target_link_libraries(_core PRIVATE ugm_core)
  install(TARGETS _core DESTINATION ugm_solver)
endif()

if(UGM_TESTS)
  add_executable(self_check cpp/tests/self_check.cpp)
  target_link_libraries(self_check PRIVATE ugm_core)
  add_executable(symmetry_check cpp/tests/symmetry_check.cpp)
  target_link_libraries(symmetry_check PRIVATE ugm_core)
endif()

if(UGM_FUZZ)
  add_executable(fuzz_dd cpp/tests/fuzz_dd.cpp ${UGM_READER})
  target_include_directories(fuzz_dd PRIVATE cpp)
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(fuzz_dd PRIVATE -O1 -g1 -D_GLIBCXX_ASSERTIONS ${sanitizers})
  target_link_options(fuzz_dd PRIVATE ${sanitizers})
endif()
