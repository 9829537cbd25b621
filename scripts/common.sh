# shellcheck shell=bash
# Sourced by the other scripts.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export PERFMILL_CACHE=${PERFMILL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perfmill}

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
