# shellcheck shell=bash
# Sourced by the other scripts.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export PERFMILL_CACHE=${PERFMILL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perfmill}
venv=$PERFMILL_CACHE/venv
# shellcheck disable=SC2034 # For setup and lint.
node_tools=$PERFMILL_CACHE/node
# With relative paths, ccache serves one checkout with the objects of another.
export CCACHE_BASEDIR=$root

step() { printf '\n== %s\n' "$*" >&2; }

# configure DIRECTORY [CMAKE-OPTION...]. A directory that exists keeps its generator.
configure() {
  local directory=$root/$1
  shift
  [[ -f $directory/CMakeCache.txt ]] || set -- -G Ninja "$@"
  cmake -S "$root" -B "$directory" "$@" >/dev/null
}

# build DIRECTORY [TARGET...]
build() {
  local directory=$root/$1
  shift
  cmake --build "$directory" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" ${1:+--target "$@"} >&2
}

# Installs the Python package into build-python/site, as the venv is shared by all checkouts, and puts that on the paths.
build_python() {
  local site=$root/build-python/site
  "$root/scripts/setup" python
  step "Building the Python package"
  # With the same compiler and flags as in CI's build/, ccache has the command's objects.
  CXX=${CXX:-c++} CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)} \
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-build-isolation --no-deps --upgrade \
    --config-settings=cmake.define.PERFMILL_WERROR=ON --target "$site" "$root" >&2
  export PYTHONPATH=$site PATH=$site/bin:$PATH
}

# configure_with_clang DIRECTORY SANITIZERS OPTIMIZATION [CMAKE-OPTION...]
configure_with_clang() {
  "$root/scripts/setup" sanitize
  configure "$1" -DPERFMILL_TESTS=ON -DPERFMILL_WERROR=ON -DPERFMILL_SANITIZE="$2" -DCMAKE_CXX_COMPILER=clang++ \
    -DCMAKE_BUILD_TYPE=None "-DCMAKE_CXX_FLAGS=$3 -gline-tables-only -fdebug-prefix-map=$root=." "${@:4}"
  # The sanitizers' own status is 1, which a test of the command would take for an orderly refusal.
  export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 TSAN_OPTIONS=halt_on_error=1
}

# One build serves the tests under ASan and UBSan, and the fuzzers.
configure_sanitized() { configure_with_clang build-sanitize address,undefined -O1 -DPERFMILL_FUZZ=ON; }
