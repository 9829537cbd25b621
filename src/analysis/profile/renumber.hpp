#pragma once

#include "perfmill/profile.hpp"
#include "samples/site_table.hpp"

namespace perfmill::analysis {

/// Copies into the profile the sites, functions, files and binaries that it refers to.
/// The pass's numbers depend on the threads' race, so all get new ones, in the order of first use.
/// Returns the row of each of the profile's sites.
std::vector<const samples::SiteTable::Row*> take_tables(samples::SiteTable& table, Profile& profile);

}  // namespace perfmill::analysis
