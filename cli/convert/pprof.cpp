#include "perfmill/pprof.hpp"

#include <unistd.h>

#include "../console.hpp"
#include "../warnings.hpp"
#include "conversion.hpp"
#include "perfmill/output_file.hpp"
#include "perfmill/profile.hpp"

namespace perfmill::cli {
namespace {

class Pprof : public Conversion {
 public:
  About about() const override { return {"--to-pprof", "FILE", "Write a gzipped pprof profile", ""}; }

  void run(Session& session, const ConvertFlags& flags, const std::string& target) override {
    if (target == "-" && ::isatty(STDOUT_FILENO) != 0) throw UsageError("a pprof profile is not for a terminal");
    OutputFile file(target,
                    {.replace = flags.replace, .symbols = flags.symbols.get(), .recordings = session.recordings()});
    ProfileOptions options{.selection = flags.selection, .symbols = flags.symbols.get(), .threads = session.threads()};
    options.symbols.source_lines = true;
    const Profile profile = build_profile(session.recordings(), options);
    write_pprof(profile, {session.threads()}, file.output());
    file.finish();

    std::uint64_t samples = 0;
    for (const Profile::Event& event : profile.events) samples += event.samples;
    if (target != "-") note("wrote " + counted(samples, "sample") + " to " + target);
    tell(warnings_of(profile, options));
  }
};

}  // namespace

std::unique_ptr<Conversion> pprof_conversion() { return std::make_unique<Pprof>(); }

}  // namespace perfmill::cli
