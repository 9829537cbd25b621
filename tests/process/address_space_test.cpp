#include <gtest/gtest.h>

#include <array>

#include "perfmill/process.hpp"
#include "support/random.hpp"

namespace perfmill::test {
namespace {

constexpr std::uint64_t kAddresses = 64;

/// For each address, the binary there and the offset in it.
using Model = std::array<std::pair<const Binary*, std::uint64_t>, kAddresses>;

Model contents_of(const AddressSpace& space) {
  Model model{};
  for (std::uint64_t address = 0; address < kAddresses; ++address) {
    if (const Mapping* found = space.find(address))
      model[address] = {found->binary.get(), found->to_file_offset(address)};
  }
  return model;
}

TEST(AddressSpace, AgreesWithATableOfAddressesAndKeepsEveryVersion) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Random random(seed);
    std::vector<std::pair<AddressSpace, Model>> versions(1);
    while (versions.size() < 60) {
      auto [space, model] = random.one_in(8) ? versions[random.below(versions.size())] : versions.back();
      Mapping mapping{.start = random.below(kAddresses), .file_offset = random.below(1000)};
      mapping.end = std::min(kAddresses, mapping.start + random.below(random.one_in(6) ? kAddresses : 8));
      if (!random.one_in(5)) mapping.binary = std::make_shared<const Binary>();
      for (std::uint64_t address = mapping.start; address < mapping.end; ++address) {
        model[address] = {mapping.binary.get(), mapping.binary ? mapping.file_offset + address - mapping.start : 0};
      }
      versions.emplace_back(space.with({}, mapping, versions.size()), model);
    }
    for (const auto& [space, model] : versions) ASSERT_EQ(contents_of(space), model) << "seed " << seed;
  }
}

// In a tree that is out of balance, this would take quadratic time and overflow the stack.
TEST(AddressSpace, TakesManyMappingsInOrder) {
  constexpr std::uint64_t kCount = 50'000;
  const auto binary = std::make_shared<const Binary>();
  AddressSpace space;
  for (std::uint64_t page = 0; page < kCount; ++page) {
    space =
        space.with({}, {.start = page << 12, .end = (page + 1) << 12, .file_offset = page, .binary = binary}, page + 1);
  }
  EXPECT_EQ(space.version(), kCount);
  for (std::uint64_t page = 0; page < kCount; ++page) ASSERT_EQ(space.find(page << 12)->file_offset, page);
}

}  // namespace
}  // namespace perfmill::test
