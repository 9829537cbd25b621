#pragma once

#include "perfmill/pack.hpp"
#include "rewrite/pack/sightings.hpp"
#include "samples/sample_pass.hpp"
#include "symbols/packed/tables.hpp"

namespace perfmill::rewrite {

/// The contents of the section PERFMILL_NAMES, from the sites of a pass that has ended. It counts them in `summary`,
/// which must have the pass's own members already.
symbols::packed::Contents pack_names(detail::SamplePass& pass, const Sightings& sightings, const PackOptions& options,
                                     PackSummary& summary);

}  // namespace perfmill::rewrite
