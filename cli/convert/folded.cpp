#include "perfmill/folded.hpp"

#include <algorithm>

#include "../console.hpp"
#include "../warnings.hpp"
#include "conversion.hpp"
#include "perfmill/output_file.hpp"
#include "perfmill/profile.hpp"

namespace perfmill::cli {
namespace {

bool has_samples(const Profile::Event& event) { return event.samples != 0; }

void warn_of_other_events(const Profile& profile, const Profile::Event& written) {
  constexpr std::size_t kMostNames = 5;
  std::size_t count = 0;
  std::string others;
  for (const Profile::Event& event : profile.events) {
    if (&event == &written || !has_samples(event) || ++count > kMostNames) continue;
    others += (others.empty() ? "" : ", ") + event.name + " (" + counted(event.samples, "sample") + ")";
  }
  if (count > kMostNames) others += " and " + counted(count - kMostNames, "more event");
  if (count != 0)
    warn("folded stacks hold one event: wrote " + written.name + ", and left out " + others + "; choose with --event");
}

class Folded : public Conversion {
 public:
  About about() const override {
    return {"--to-folded", "FILE", "Write one event's folded stacks, for flame graphs; - for standard output",
            "--weight"};
  }

  void declare(Options& options) override {
    const auto take_weight = [this](const std::string& text) {
      if (text != "period" && text != "samples") throw UsageError("'" + text + "' is neither period nor samples");
      weight_ = text == "period" ? FoldedWeight::period : FoldedWeight::samples;
    };
    options.value("--weight", "period|samples", take_weight, "What a folded line sums (default: period)",
                  {"period", "samples"});
  }

  void run(Session& session, const ConvertFlags& flags, const std::string& target) override {
    OutputFile file(target,
                    {.replace = flags.replace, .symbols = flags.symbols.get(), .recordings = session.recordings()});
    const ProfileOptions options{
        .selection = flags.selection, .symbols = flags.symbols.get(), .threads = session.threads()};
    const Profile profile = build_profile(session.recordings(), options);
    const auto event = std::ranges::find_if(profile.events, has_samples);
    if (event != profile.events.end()) {
      const auto index = static_cast<Profile::Index>(event - profile.events.begin());
      write_folded(profile, {index, weight_, session.threads()}, file.output());
    }
    file.finish();

    if (event == profile.events.end()) {
      warn("there are no samples to write");
    } else {
      if (target != "-") note("wrote " + counted(event->samples, "sample") + " of " + event->name + " to " + target);
      warn_of_other_events(profile, *event);
    }
    tell(warnings_of(profile, options));
  }

 private:
  FoldedWeight weight_ = FoldedWeight::period;
};

}  // namespace

std::unique_ptr<Conversion> folded_conversion() { return std::make_unique<Folded>(); }

}  // namespace perfmill::cli
