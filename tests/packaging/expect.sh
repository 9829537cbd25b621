# shellcheck shell=bash
# Sourced by scripts/test-packages and scripts/test-installed.
recordings=$(dirname "${BASH_SOURCE[0]}")/../recordings

fail() {
  echo "Failed: $*" >&2
  exit 1
}

# Shows a command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || fail "$*"$'\n'"$output"
}

# expect PATTERN COMMAND...: the command succeeds, and prints a line that matches.
expect() {
  local output
  output=$("${@:2}" 2>&1) || fail "${*:2}"$'\n'"$output"
  grep -qE -- "$1" <<<"$output" || fail "${*:2} printed no line like '$1':"$'\n'"$output"
}

# The count is that of `NR 90` in `perf script`.
expect_syscall_counts() { expect '^syscall 90: 14$' "$1" "$recordings/s390x-tracepoints.data"; }

# The counts are of the stacks in `perf script` that have the function, and that start with it.
expect_top_functions() {
  expect '^73 73 "leaf_mix"$' "$1" "$recordings/x86_64-callgraph-fp.data" "$recordings/../symbols_data/x86_64"
}
