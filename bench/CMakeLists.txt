find_package(Threads REQUIRED)

add_executable(bench_scan scan.cpp)
target_link_libraries(bench_scan PRIVATE perfmill::reader)
perfmill_warnings(bench_scan)

# Built as a typical profiled program is. It is slow to compile, and only scripts/bench needs it.
add_executable(bench_workload EXCLUDE_FROM_ALL workload.cpp)
target_compile_features(bench_workload PRIVATE cxx_std_20)
target_compile_options(bench_workload PRIVATE -O2 -g -fno-omit-frame-pointer)
target_link_libraries(bench_workload PRIVATE Threads::Threads)

set_target_properties(bench_scan PROPERTIES OUTPUT_NAME scan)
set_target_properties(bench_workload PROPERTIES OUTPUT_NAME workload)
