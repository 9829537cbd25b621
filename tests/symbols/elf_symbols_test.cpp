#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <pthread.h>

#include "support/process.hpp"
#include "symbols/elf/demangle.hpp"
#include "symbols/elf_support.hpp"
#include "symbols/symbol_table.hpp"

namespace perfmill::test::elf {
namespace {

using symbols::demangle;
using symbols::Symbol;
using symbols::SymbolTable;

void expect_names_of_nm(const std::string& path) {
  const Process process(path, {.demangle = false});
  const std::vector<Function> functions = functions_of(path);
  ASSERT_GE(functions.size(), 2);
  for (const Function& function : functions) {
    EXPECT_EQ(process.symbol(function.address), function.name + "+0");
    EXPECT_EQ(process.symbol(function.address + function.size - 1),
              function.name + '+' + std::to_string(function.size - 1));
  }
}

TEST(ElfSymbols, AgreeWithNmForEachLinker) {
  const TempDir directory;
  write_sources(directory);
  shell(directory, "g++ -O2 -fPIC -c main.cpp other.cpp");
  for (const std::string linker : {"bfd", "lld", "mold"}) {
    for (const std::string kind : {"-pie", "-no-pie", "-shared"}) {
      SCOPED_TRACE(linker + kind);
      shell(directory, "gcc main.o other.o -o program -fuse-ld=" + linker + ' ' + kind);
      expect_names_of_nm(directory / "program");
    }
  }
}

constexpr std::string_view kCallers = R"(
void first(void), second(void), taken(void), _ZN5space5thirdEi(void);
void call_second(void) { second(); }
void call_first(void) { first(); }
void call_third(void) { _ZN5space5thirdEi(); }
void call_taken(void) { taken(); }
void* address_of_taken(void) { return taken; }
)";

TEST(ElfSymbols, AgreeWithNmForOtherMachinesAndByteOrders) {
  const TempDir directory;
  directory.write("callers.c", kCallers);
  for (const std::string target : {"i386", "aarch64", "aarch64_be", "thumbv7a", "riscv64", "powerpc", "powerpc64le"}) {
    SCOPED_TRACE(target);
    shell(directory, "clang -O1 -fPIC -shared -nostdlib -fuse-ld=lld -mno-relax callers.c -o lib.so --target=" +
                         target + "-linux-gnu");
    expect_names_of_nm(directory / "lib.so");
  }
}

/// Where the disassembler says that `caller` branches to, outside itself and the i386's helper.
std::uint64_t target_of(const TempDir& directory, const std::string& caller) {
  std::uint64_t target = 0;
  for (const std::string& line : lines_of(shell(directory, "llvm-objdump lib.so --disassemble-symbols=" + caller))) {
    const std::size_t label = line.find(" <");
    if (label == std::string::npos || line.find(caller) != std::string::npos) continue;
    target = std::stoull(line.substr(line.rfind("0x", label)), nullptr, 16);
  }
  return target;
}

TEST(ElfSymbols, NameTheStubThatACallGoesThrough) {
  const TempDir directory;
  directory.write("callers.c", kCallers);
  for (const std::string compiler : {
           "gcc -fuse-ld=bfd",
           "gcc -fuse-ld=bfd -Wl,-z,now",
           "gcc -fuse-ld=lld",
           "gcc -fuse-ld=mold",
#ifdef __x86_64__
           "gcc -fuse-ld=bfd -fcf-protection -Wl,-z,ibtplt",
           "clang -fuse-ld=bfd -m32",
#endif
           "clang -fuse-ld=lld --target=x86_64-linux-gnu -fcf-protection -Wl,-z,force-ibt",
           "clang -fuse-ld=lld --target=i386-linux-gnu",
           "clang -fuse-ld=lld --target=aarch64-linux-gnu",
           "clang -fuse-ld=lld --target=aarch64-linux-gnu -mbranch-protection=standard -Wl,-z,pac-plt",
           "clang -fuse-ld=lld --target=armv7a-linux-gnueabihf",
       }) {
    SCOPED_TRACE(compiler);
    shell(directory, compiler + " -O1 -fPIC -shared -nostdlib callers.c -o lib.so");
    const Process process(directory / "lib.so");
    EXPECT_EQ(process.symbol(target_of(directory, "call_first")), "first@plt+0");
    EXPECT_EQ(process.symbol(target_of(directory, "call_second") + 4), "second@plt+4");
    EXPECT_EQ(process.symbol(target_of(directory, "call_third")), "space::third(int)@plt+0");
    EXPECT_EQ(process.symbol(target_of(directory, "call_taken")),
              compiler.ends_with("mold") ? "taken$pltgot+0" : "taken@plt+0");
  }
}

TEST(ElfSymbols, NameTheStubOfAnIndirectFunctionAfterIt) {
  const TempDir directory;
  directory.write("indirect.c", R"(
static void plain(void) {}
static void* pick(void) { return plain; }
static void chosen_function(void) __attribute__((ifunc("pick")));
void caller(void) { chosen_function(); }
)");
  shell(directory, "gcc -O1 -fPIC -shared -nostdlib indirect.c -o lib.so");
  EXPECT_EQ(Process(directory / "lib.so").symbol(target_of(directory, "caller")), "chosen_function@plt+0");
}

TEST(ElfSymbols, ComeFromDynsymAndMiniDebugInfoInAStrippedFile) {
  const TempDir directory;
  write_sources(directory);
  shell(directory, R"(g++ -O2 main.cpp other.cpp -o full -Wl,--export-dynamic-symbol=main
                      strip full -o stripped
                      objcopy --only-keep-debug full mini
                      objcopy -S --keep-symbol=_Z5otheri mini
                      xz mini
                      objcopy --add-section .gnu_debugdata=mini.xz stripped with_mini)");
  const std::uint64_t exported = function_of(directory / "full", "main").address;
  const std::uint64_t hidden = function_of(directory / "full", "_Z5otheri").address;

  const Process stripped(directory / "stripped");
  EXPECT_EQ(stripped.symbol(exported), "main+0");
  EXPECT_EQ(stripped.symbol(hidden), "");
  const Process with_mini(directory / "with_mini");
  EXPECT_EQ(with_mini.symbol(exported), "main+0");
  EXPECT_EQ(with_mini.symbol(hidden), "other(int)+0");
}

std::string name_at(std::uint64_t address, const std::vector<Symbol>& symbols) {
  SymbolTable table(true);
  for (const Symbol& symbol : symbols) table.add(symbol);
  table.finish();
  const auto hit = table.find(address);
  return hit ? std::string(hit->name) : "";
}

TEST(ElfSymbols, AliasesAreChosenAsPerfDoes) {
  using Binding = Symbol::Binding;
  EXPECT_EQ(name_at(16, {{16, 8, "label", Binding::global, false}, {16, 8, "f", Binding::weak}}), "f");
  EXPECT_EQ(name_at(16, {{16, 8, "weak", Binding::weak}, {16, 8, "l", Binding::local}}), "l");
  EXPECT_EQ(name_at(16, {{16, 8, "local", Binding::local}, {16, 8, "__g"}}), "__g");
  EXPECT_EQ(name_at(16, {{16, 8, "__libc_free"}, {16, 8, "free"}, {16, 8, "cfree"}, {16, 8, "dfree"}}), "cfree");
  EXPECT_EQ(name_at(16, {{16, 8, ""}, {16, 8, "_named"}}), "_named");
  EXPECT_EQ(name_at(16, {{16, 0, "a_longer_name"}, {16, 0, "last"}}), "last");
}

TEST(ElfSymbols, ReachAsFarAsTheirSizeOrTheNextOne) {
  const std::vector<Symbol> symbols{{16, 0, "open"}, {32, 32, "outer"}, {40, 8, "nested"}, {100, 0, "last"}};
  for (const auto& [address, name] : std::vector<std::pair<std::uint64_t, std::string>>{
           {15, ""}, {31, "open"}, {47, "nested"}, {48, "outer"}, {64, ""}, {8191, "last"}, {8192, ""}}) {
    EXPECT_EQ(name_at(address, symbols), name) << address;
  }
}

TEST(ElfDemangle, GivesWhatPerfPrints) {
  EXPECT_EQ(demangle("_ZN1n1fIiEET_S1_S1_"), "int n::f<int>(int, int)");
  EXPECT_EQ(demangle("_Z5otheri.cold"), "other(int) [clone .cold]");
  EXPECT_EQ(demangle("_ZN4core3ptr13drop_in_place17h0123456789abcdefE"), "core::ptr::drop_in_place");
  EXPECT_EQ(demangle("_ZN42_$LT$$RF$T$u20$as$u20$core..fmt..Debug$GT$3fmt17h0123456789abcdefE.llvm.123"),
            "<&T as core::fmt::Debug>::fmt");
  EXPECT_EQ(demangle("_ZN1r13gr$uf6$$udf$e28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE"),
            "r::größe::{{closure}}");
  EXPECT_EQ(demangle("_RNvNtCs1234_7mycrate3foo3bar"), "mycrate::foo::bar");
  EXPECT_EQ(demangle("_RINvC1a1fKo123456789abcdef01_E"), "a::f::<0x123456789abcdef01>");
  EXPECT_EQ(demangle("camlStdlib__List__map_123"), "Stdlib.List.map_123");
  for (const char* plain : {"main", "_Z", "_Rubbish", "_ZN3foo", "camlot"}) EXPECT_EQ(demangle(plain), plain);
}

TEST(ElfDemangle, TakesLongAndDeepNamesOnASmallStack) {
  const auto work = [](void*) -> void* {
    std::string mangled = "_Z1fI";
    std::string plain = "void f<";
    for (int number = 0; number < 900; ++number) {
      mangled += "Li" + std::to_string(number) + 'E';
      plain += (number == 0 ? "" : ", ") + std::to_string(number);
    }
    EXPECT_EQ(demangle(mangled + "Evv"), plain + ">()");
    const std::string identifier(100'000, 'x');
    EXPECT_EQ(demangle("_Z100000" + identifier + 'v'), identifier + "()");
    for (const std::string_view nesting : {"P", "1aI", "F", "A1_", "Z1fvE", "DTng"}) {
      for (const std::size_t depth : {2'000, 100'000, 2'000'000}) {
        std::string deep = "_Z1f";
        for (std::size_t level = 0; level < depth; ++level) deep += nesting;
        EXPECT_TRUE(demangle(deep) == deep) << nesting << depth;
      }
    }
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_t thread{};
  ::pthread_attr_init(&attributes);
  ::pthread_attr_setstacksize(&attributes, 1 << 20);
  ASSERT_EQ(::pthread_create(&thread, &attributes, work, nullptr), 0);
  ::pthread_join(thread, nullptr);
  ::pthread_attr_destroy(&attributes);
}

TEST(ElfDemangle, LeavesANameThatWouldExplode) {
  // Each parameter is a pair of the one before it.
  std::string name = "_Z1f1pIiiE";
  for (const char before : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    name += std::string("S_IS") + before + "_S" + before + "_E";
  }
  EXPECT_EQ(demangle(name.substr(0, 20)), "f(p<int, int>, p<p<int, int>, p<int, int> >)");
  EXPECT_EQ(demangle(name), name);
}

}  // namespace
}  // namespace perfmill::test::elf
