# shellcheck shell=bash
# Sourced by scripts/test-packages and scripts/test-installed.
recordings=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../recordings")

fail() {
  echo "Failed: $*" >&2
  exit 1
}

# Shows a command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || fail "$*"$'\n'"$output"
}

# expect_status STATUS PATTERN COMMAND...: the command ends with that status, and prints a line that matches.
expect_status() {
  local output status=0
  output=$("${@:3}" 2>&1) || status=$?
  ((status == $1)) || fail "${*:3} ended with status $status, not $1:"$'\n'"$output"
  grep -qE -- "$2" <<<"$output" || fail "${*:3} printed no line like '$2':"$'\n'"$output"
}

# expect PATTERN COMMAND...: the same, for a command that succeeds.
expect() { expect_status 0 "$@"; }

# The count is that of `NR 90` in `perf script`.
expect_syscall_counts() { expect '^syscall 90: 14$' "$1" "$recordings/s390x-tracepoints.data"; }

# The counts are of the stacks in `perf script` that have the function, and that start with it.
expect_top_functions() {
  expect '^73 73 "leaf_mix"$' "$1" "$recordings/x86_64-callgraph-fp.data" "$recordings/../symbols_data/x86_64"
}
