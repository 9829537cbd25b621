#pragma once

// The version of these headers. Code that compiles with one version compiles with every later one.
// The binary interface holds only while the major and minor numbers stay the same.

#define PERFMILL_VERSION_MAJOR 1
#define PERFMILL_VERSION_MINOR 0
#define PERFMILL_VERSION_PATCH 0

/// The three numbers, joined by dots.
#define PERFMILL_VERSION "1.0.0"
