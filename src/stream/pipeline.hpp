#pragma once

#include <functional>
#include <span>

#include "perfmill/parallel.hpp"

namespace perfmill::stream {

unsigned default_threads();

/// process_batches() for a part of a pass: it goes on until `next` gives false, with one thread for each worker.
void run_pipeline(const std::function<bool(Batch&)>& next, std::span<const std::unique_ptr<BatchWorker>> workers);

}  // namespace perfmill::stream
