#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>

#include "perfmill/recording.hpp"
#include "perfmill/sample.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill {

/// A sample that knows its thread, and finds names when it is asked. It, and all that it gives, lives until the loop
/// over its NamedSamples moves on.
class NamedSample : public Sample {
 public:
  /// As it was at the time of the sample.
  const ThreadState& thread() const { return *thread_; }
  /// These three are StackResolver's.
  Stack stack() const { return resolver_->stack(*this, *thread_); }
  const Location& leaf() const { return resolver_->leaf(*this, *thread_); }
  const Location& locate(std::uint64_t address) const { return resolver_->locate(record(), *thread_, address); }

 private:
  friend class NamedSamples;
  NamedSample(const Record& record, const ThreadState& thread, StackResolver& resolver)
      : Sample(record), thread_(&thread), resolver_(&resolver) {}

  const ThreadState* thread_;
  StackResolver* resolver_;
};

struct NamingOptions {
  Selection selection{};
  SymbolOptions symbols{};
};

/// One pass over a recording's samples, as perf counts them and in time order, for range-for. It joins a Reader, a
/// ProcessTracker and a StackResolver on one thread; process_batches() is for more.
class NamedSamples {
 public:
  class Iterator;

  /// Throws what Symbolizer's constructor and Recording::records() throw.
  explicit NamedSamples(const Recording& recording, const NamingOptions& options = {});
  NamedSamples(NamedSamples&& other) noexcept;
  NamedSamples& operator=(NamedSamples&& other) noexcept;
  ~NamedSamples();

  /// Null at the end. It ends the life of the sample before.
  const NamedSample* next();
  Iterator begin();
  std::default_sentinel_t end() const { return {}; }

  /// Tells which binaries could not be named so far.
  const Symbolizer& symbolizer() const;
  /// See Reader::late_records().
  std::uint64_t late_records() const;

 private:
  struct Pass;
  std::unique_ptr<Pass> pass_;
};

class NamedSamples::Iterator {
 public:
  using value_type = NamedSample;
  using difference_type = std::ptrdiff_t;

  Iterator() = default;
  explicit Iterator(NamedSamples& samples) : samples_(&samples), sample_(samples.next()) {}

  const NamedSample& operator*() const { return *sample_; }
  const NamedSample* operator->() const { return sample_; }
  Iterator& operator++() {
    sample_ = samples_->next();
    return *this;
  }
  void operator++(int) { ++*this; }
  bool operator==(std::default_sentinel_t /*end*/) const { return sample_ == nullptr; }

 private:
  NamedSamples* samples_ = nullptr;
  const NamedSample* sample_ = nullptr;
};

inline NamedSamples::Iterator NamedSamples::begin() { return Iterator(*this); }

}  // namespace perfmill
