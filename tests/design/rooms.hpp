#pragma once

#include <map>
#include <string>
#include <vector>

namespace perfmill::test {

/// The texts of C++ files, by their paths from the project's root.
using SourceTree = std::map<std::string, std::string>;

/// The library, its public headers, and the programs that use them.
SourceTree read_source_tree();

/// A sentence for each breach of the rooms that docs/architecture.md describes.
std::vector<std::string> breaches_of(const SourceTree& tree);

}  // namespace perfmill::test
