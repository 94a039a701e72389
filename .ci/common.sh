# What the scripts beside this file share. Source it in the project's root, with $scratch set.
export CMAKE_GENERATOR=Ninja CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-2}

need() { # Debian packages
  dpkg --status "$@" &>/dev/null || { apt-get update -qq && apt-get install -qq --yes "$@"; }
}

step() { # a name, and a command to time
  local TIMEFORMAT="$1: %0R s, of which the CPUs worked %0U + %0S s"
  time "${@:2}"
}

quietly() { # a command, whose output is shown only if it fails
  "$@" &>"$scratch/output" || { cat "$scratch/output" && false; }
}

configure() { # a folder, a compiler, its flags, and options for CMake. Assertions stay on.
  cmake -B "$scratch/$1" --log-level=WARNING -DUGM_PYTHON=OFF -DUGM_TESTS=ON \
    -DCMAKE_CXX_COMPILER="$2" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG="$3" "${@:4}"
}

build() { # a folder, and options for CMake
  step "building $1" cmake --build "$scratch/$1" "${@:2}"
}

run_checks() { # a folder, and options for CTest
  step "checking $1" ctest --test-dir "$scratch/$1" --parallel "$CMAKE_BUILD_PARALLEL_LEVEL" \
    --output-on-failure "${@:2}"
}

fuzz_dd() { # a folder, and libFuzzer's flags
  mkdir -p "$scratch/corpus"
  step "fuzzing dd" quietly "$scratch/$1/fuzz_dd" "$scratch/corpus" tests/samples -max_len=2048 \
    -verbosity=0 "${@:2}"
}

fuzz_python() { # libFuzzer's flags
  local readers reader
  readers=$(cd tests && python -c "import fuzz; print(*(check.__name__ for check in fuzz.KINDS))")
  for reader in $readers; do
    step "fuzzing $reader" quietly python tests/fuzz.py "$reader" -verbosity=0 "$@"
  done
}
