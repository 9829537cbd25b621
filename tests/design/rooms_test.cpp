#include "design/rooms.hpp"

#include <gmock/gmock.h>

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Rooms, NoIncludePointsTheWrongWay) {
  const SourceTree tree = read_source_tree();
  for (const char* path : {"src/format/framing/input.cpp", "include/perfmill/record.hpp", "cli/main.cpp"}) {
    ASSERT_TRUE(tree.contains(path)) << path;
  }
  EXPECT_THAT(breaches_of(tree), ElementsAre());
}

TEST(Rooms, OneHeaderIncludesAllOfTheApi) {
  const SourceTree tree = read_source_tree();
  const std::string all = "include/perfmill/perfmill.hpp";
  for (const auto& [path, text] : tree) {
    if (!path.starts_with("include/") || path == all || path.find("/detail/") != std::string::npos) continue;
    EXPECT_THAT(tree.at(all), HasSubstr("\n#include \"" + path.substr(path.find('/') + 1) + "\"\n"));
  }
}

/// Of a made-up tree with this file in it.
std::vector<std::string> breaches_with(const std::string& path, const std::string& text) {
  SourceTree tree = {{"src/io/a.hpp", ""},
                     {"src/stream/b.hpp", ""},
                     {"cli/c.hpp", ""},
                     {"include/perfmill/error.hpp", ""},
                     {"include/perfmill/detail/layout.hpp", ""},
                     {"include/perfmill/symbols.hpp", ""}};
  tree[path] = text;
  return breaches_of(tree);
}

TEST(Rooms, AllowWhatTheDesignAllows) {
  for (const auto& [path, name] :
       std::vector<std::pair<std::string, std::string>>{{"src/format/x.cpp", "\"io/a.hpp\""},
                                                        {"src/format/x.cpp", "\"perfmill/error.hpp\""},
                                                        {"src/format/x.cpp", "<unistd.h>"},
                                                        {"src/io/x.cpp", "<zstd.h>"},
                                                        {"include/perfmill/ctf.hpp", "\"perfmill/symbols.hpp\""},
                                                        {"include/perfmill/ctf.hpp", "<vector>"},
                                                        {"cli/deep/x.cpp", "\"../c.hpp\""},
                                                        {"cli/x.cpp", "<CLI/CLI.hpp>"},
                                                        {"examples/x.cpp", "<perfmill/symbols.hpp>"}}) {
    EXPECT_THAT(breaches_with(path, "#include " + name), ElementsAre());
  }
}

TEST(Rooms, FindEachKindOfBreach) {
  for (const auto& [path, text, why] : std::vector<std::tuple<std::string, std::string, std::string>>{
           {"src/format/x.cpp", "#include \"stream/b.hpp\"", "not in its room"},
           {"src/format/x.cpp", " #  include \"../stream/b.hpp\"", "not in its room"},
           {"src/stream/x.cpp", "#include <perfmill/symbols.hpp>", "not in its room"},
           {"src/export/x.cpp", "#include \"../../cli/c.hpp\"", "not in its room"},
           {"include/perfmill/record.hpp", "#include \"perfmill/symbols.hpp\"", "not in its room"},
           {"src/stream/x.cpp", "#include <fmt/core.h>", "not its library"},
           {"src/export/x.cpp", "#include <elfutils/libdw.h>", "not its library"},
           {"src/export/x.cpp", "#include <boost/any.hpp>", "not its library"},
           {"examples/x.cpp", "#include <CLI/CLI.hpp>", "not its library"},
           {"include/perfmill/ctf.hpp", "#include \"io/a.hpp\"", "neither standard nor public"},
           {"include/perfmill/ctf.hpp", "#include <fmt/core.h>", "neither standard nor public"},
           {"include/perfmill/ctf.hpp", "#include <linux/perf_event.h>", "neither standard nor public"},
           {"cli/x.cpp", "#include \"io/a.hpp\"", "not the API"},
           {"cli/x.cpp", "#include \"perfmill/detail/layout.hpp\"", "not the API"},
           {"examples/x.cpp", "#include \"../cli/c.hpp\"", "not the API"},
           {"python/binding/x.cpp", "perfmill::detail::RecordFrame frame;", "uses detail"},
           {"include/perfmill/new.hpp", "", "has no room"},
           {"src/new/x.cpp", "", "has no room"}}) {
    EXPECT_THAT(breaches_with(path, text), ElementsAre(testing::AllOf(testing::StartsWith(path), HasSubstr(why))))
        << text;
  }
}

}  // namespace
}  // namespace perfmill::test
