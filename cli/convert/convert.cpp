#include <algorithm>
#include <utility>

#include "../commands.hpp"
#include "../console.hpp"
#include "../selection_options.hpp"
#include "../words.hpp"
#include "conversion.hpp"

namespace perfmill::cli {
namespace {

class Convert : public Command {
 public:
  Convert() {
    conversions_.push_back(ctf_conversion());
    conversions_.push_back(json_conversion());
    conversions_.push_back(folded_conversion());
    conversions_.push_back(pprof_conversion());
    conversions_.push_back(perfetto_conversion());
    conversions_.push_back(firefox_conversion());
    conversions_.push_back(llvm_profgen_conversion());
    conversions_.push_back(bolt_conversion());
    conversions_.push_back(autofdo_conversion());
  }

  About about() const override {
    return {"convert", "Convert the recording to another format", "perfmill convert -i perf.data --to-ctf trace",
            "[FILE...]"};
  }

  void declare(Options& options) override {
    take_several_inputs(options);
    for (const auto& conversion : conversions_) {
      const Conversion::About about = conversion->about();
      const auto choose = [this, chosen = conversion.get()](const std::string& target) {
        if (std::exchange(chosen_, chosen) != nullptr) throw UsageError("convert writes one format at a time");
        target_ = target;
      };
      options.value(about.flag, about.target, choose, about.help);
    }
    options.flag("--all", flags_.all_records, "Write every kernel record, not only the samples");
    options.flag("--tod", flags_.time_of_day, "Show the time of day (needs `perf record -k`)");
    for (const auto& conversion : conversions_) conversion->declare(options);
    declare_selection(options, flags_.selection);
    flags_.symbols.declare(options);
    options.flag("-f,--force", flags_.replace, "Replace an earlier output");
  }

  void check(const Options& options) const override {
    if (chosen_ == nullptr) throw UsageError("convert needs a format, such as --to-ctf DIR");
    const std::vector<std::string> taken = split(chosen_->about().takes, ' ');
    for (const auto& other : conversions_) {
      for (const std::string& name : split(other->about().takes, ' ')) {
        if (options.was_given(name) && std::ranges::find(taken, name) == taken.end()) {
          throw UsageError(name + " does not go with " + chosen_->about().flag);
        }
      }
    }
  }

  void run(Session& session) override {
    expect_results_at(target_);
    chosen_->run(session, flags_, target_);
  }

 private:
  std::vector<std::unique_ptr<Conversion>> conversions_;
  Conversion* chosen_ = nullptr;
  std::string target_;
  ConvertFlags flags_;
};

}  // namespace

std::unique_ptr<Command> convert_command() { return std::make_unique<Convert>(); }

}  // namespace perfmill::cli
