#include "robustness/capped.hpp"

namespace perfmill::test {

Outcome run_capped(const std::vector<std::string>& arguments, std::string_view input) {
#ifdef PERFMILL_SANITIZED  // The sanitizers reserve terabytes.
  const std::string caps = "ulimit -t 200";
#else
  const std::string caps = "ulimit -t 20 && ulimit -v 600000";
#endif
  std::vector<std::string> argv{"sh", "-c", caps + R"( && exec "$0" "$@" -j 2)", program_path("perfmill")};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  return run(argv, input);
}

}  // namespace perfmill::test
