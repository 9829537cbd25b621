#include "call_graph_option.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "words.hpp"

namespace perfmill::cli {
namespace {

std::vector<std::string> call_graph_words() {
  std::vector<std::string> words = names_of<TreeMode>();
  std::ranges::copy(names_of<TreeOrder>(), std::back_inserter(words));
  // The last two are what perf does unless told otherwise.
  words.insert(words.end(), {"none", "function", "percent"});
  return words;
}

bool looks_like_percent(std::string_view word) {
  return word.find_first_not_of("0123456789.%") == std::string_view::npos;
}

}  // namespace

void CallGraphOption::declare(Options& options) {
  const auto is_value = [](std::string_view argument) {
    const std::string_view first = argument.substr(0, argument.find(','));
    if (first.empty() || first.starts_with('-')) return false;
    if (looks_like_percent(first) || std::ranges::count(call_graph_words(), first) != 0) return true;
    std::error_code ignored;
    return nearest(first, call_graph_words()) && !std::filesystem::exists(argument, ignored);  // A mistyped word.
  };
  options.optional_value(
      "-g,--call-graph", "[MODE]", [this](const std::string& list) { take(list); },
      "Show the paths to each row: graph, fractal, flat, folded or none; caller or callee; the least percentage "
      "(default: graph,caller,0.5)",
      call_graph_words(), is_value);
  options.flag("-G,--inverted", is_inverted_, "The same as -g caller");
}

void CallGraphOption::take(const std::string& list) {
  const auto is_among = [](const std::string& word, const std::vector<std::string>& names) {
    return std::ranges::count(names, word) != 0;
  };
  is_on_ = true;
  bool has_threshold = false;
  for (const std::string& word : split(list, ',')) {
    if (looks_like_percent(word)) {
      if (std::exchange(has_threshold, true))
        throw UsageError("perf's limit on lines is not supported; raise the threshold");
      threshold_ = parse_percent(word);
    } else if (is_among(word, names_of<TreeMode>())) {
      mode_ = parse_name<TreeMode>(word);
    } else if (is_among(word, names_of<TreeOrder>())) {
      order_ = parse_name<TreeOrder>(word);
    } else if (call_graph_words()[parse_choice(word, call_graph_words())] == "none") {
      is_on_ = false;
    }
  }
}

TreeOptions CallGraphOption::get(CostOrder samples, std::size_t limit, std::optional<double> least_share) const {
  const TreeOrder usual = samples == CostOrder::total || is_inverted_ ? TreeOrder::caller : TreeOrder::callee;
  return {mode_, order_.value_or(usual), threshold_.value_or(least_share.value_or(TreeOptions().threshold)), samples,
          limit};
}

}  // namespace perfmill::cli
