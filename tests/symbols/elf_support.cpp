#include "symbols/elf_support.hpp"

#include <sstream>
#include <stdexcept>

#include "support/process.hpp"

namespace perfmill::test::elf {
namespace {

std::string output_of(const std::vector<std::string>& argv) {
  const Outcome outcome = run(argv);
  if (outcome.status != 0) throw std::runtime_error(argv.back() + " failed: " + outcome.err);
  return outcome.out;
}

}  // namespace

std::string shell(const TempDir& directory, const std::string& command) {
  return output_of({"sh", "-ec", "cd '" + directory.path() + "'; " + command});
}

void write_sources(const TempDir& directory) {
  directory.write("steps.hpp", R"(extern volatile int sink;
extern "C" int puts(const char*);
[[gnu::cold]] void complain(int);
namespace steps {
template <class T>
[[gnu::always_inline]] inline T inner(T value) {
  if (value == 77) complain(value);
  sink = value * 3;
  return value + sink;
}
struct Walker {
  [[gnu::always_inline]] int middle(int count) const {
    int sum = 0;
    for (int i = 0; i < count; ++i) sum += inner(i);
    return sum + inner(count);
  }
};
}
)");
  directory.write("main.cpp", R"(#include "steps.hpp"
volatile int sink;
namespace steps {
[[gnu::noinline]] int outer(int count) {
  const int first = Walker().middle(count);
  puts("outer");
  return first + inner<long>(count);
}
}
int other(int);
int main(int count, char**) {
  return steps::outer(count) + other(count);
}
)");
  directory.write("other.cpp", R"(#include "steps.hpp"
void complain(int value) { sink = value; puts("77"); }
int never_called(int count) {
  return steps::Walker().middle(count) * 5;
}
int other(int count) {
  puts("other");
  return steps::Walker().middle(count + 1);
}
)");
}

std::vector<Function> functions_of(const std::string& path) {
  std::vector<Function> functions;
  for (const std::string& line : lines_of(output_of({"llvm-nm", "--print-size", "--defined-only", path}))) {
    Function function;
    std::string type;
    std::istringstream(line) >> std::hex >> function.address >> function.size >> type >> function.name;
    if (function.size != 0 && (type == "T" || type == "t" || type == "W")) functions.push_back(function);
  }
  return functions;
}

Function function_of(const std::string& path, std::string_view name) {
  for (const Function& function : functions_of(path)) {
    if (function.name == name) return function;
  }
  throw std::runtime_error(path + " lacks " + std::string(name));
}

std::string build_id_of(const std::string& path) {
  const std::string notes = output_of({"readelf", "--notes", path});
  constexpr std::string_view kLabel = "Build ID: ";
  return lines_of(notes.substr(notes.find(kLabel) + kLabel.size())).front();
}

Binary binary_at(const std::string& path, std::string_view build_id) {
  Binary binary{.kind = BinaryKind::file, .path = path, .name = path};
  for (std::size_t at = 0; at < build_id.size(); at += 2) {
    binary.build_id.push_back(static_cast<std::byte>(std::stoi(std::string(build_id.substr(at, 2)), nullptr, 16)));
  }
  return binary;
}

Process::Process(const std::string& layout, const Binary& binary, const symbols::Environment& environment)
    : loaded(symbols::load_elf(binary, environment)) {
  constexpr std::uint64_t kPage = 4096;
  for (const std::string& line : lines_of(output_of({"readelf", "--segments", "--wide", layout}))) {
    if (!line.starts_with("  LOAD") || line.find("R E") == std::string::npos) continue;
    std::string type;
    std::uint64_t offset = 0;
    std::uint64_t address = 0;
    std::uint64_t physical = 0;
    std::uint64_t size = 0;
    std::istringstream(line) >> type >> std::hex >> offset >> address >> physical >> size;
    mapping_ = {kBias + (address & -kPage), kBias + ((address + size + kPage - 1) & -kPage), offset & -kPage, true};
  }
}

std::string Process::symbol(std::uint64_t address) const {
  const auto hit = loaded.image ? loaded.image->symbol(mapping_, kBias + address, 0) : std::nullopt;
  return hit ? std::string(hit->name) + '+' + std::to_string(hit->offset) : "";
}

std::vector<Frame> Process::frames(std::uint64_t address) const {
  std::vector<Frame> frames;
  if (loaded.image) loaded.image->source(mapping_, kBias + address, 0, frames);
  return frames;
}

std::string Process::shortfall(std::uint64_t address) const {
  const std::string name = symbol(address);
  const symbols::Shortfall* const found =
      loaded.image->shortfall({.linked_address = address, .symbol = name, .frames = frames(address)});
  return found != nullptr ? found->reason : "";
}

}  // namespace perfmill::test::elf
