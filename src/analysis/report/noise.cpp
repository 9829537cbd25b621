#include "analysis/report/noise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace perfmill::analysis {
namespace {

constexpr double kLeastDeviations = 3;
/// How often some row of a table may exceed noise, up or down, though nothing has changed.
constexpr double kFalseAlarms = 0.03;
/// A few runs say little of one row's spread, so that of all rows counts as this many runs more.
constexpr double kWeightOfCommonSpread = 8;

/// Bonferroni's limit for so many rows.
double normal_limit(double rows) {
  double deviations = kLeastDeviations;
  while (rows * std::erfc(deviations / std::numbers::sqrt2) > kFalseAlarms) deviations += 0.01;
  return deviations;
}

/// The quantile of Student's t that matches a normal one, by Prescott's approximation.
double student_limit(double normal, double degrees) {
  return std::sqrt(degrees * std::expm1(normal * normal * (degrees - 1.5) / ((degrees - 1) * (degrees - 1))));
}

}  // namespace

struct NoiseModel::Side {
  double runs = 0;
  double samples = 0;  ///< Of all runs.
  double mean = 0;
  double squares = 0;  ///< Of the runs' distances from the mean.
  double step = 0;     ///< The period of a sample.

  explicit Side(std::span<const Cost> costs) : runs(static_cast<double>(costs.size())) {
    double period = 0;
    for (const Cost& cost : costs) {
      samples += static_cast<double>(cost.samples);
      period += static_cast<double>(cost.period);
    }
    mean = period / runs;
    step = samples != 0 ? period / samples : 0;
    for (const Cost& cost : costs) squares += std::pow(static_cast<double>(cost.period) - mean, 2);
  }
};

namespace {

/// Exact for one run, which doubles would not be.
Cost mean_of(std::span<const Cost> costs) {
  const auto mean = [&](std::uint64_t Cost::*member) {
    std::uint64_t quotients = 0;
    std::uint64_t remainders = costs.size() / 2;
    for (const Cost& cost : costs) {
      quotients += cost.*member / costs.size();
      remainders += cost.*member % costs.size();
    }
    return quotients + remainders / costs.size();
  };
  return {mean(&Cost::samples), mean(&Cost::period)};
}

}  // namespace

NoiseModel::NoiseModel(std::span<const RunCosts> rows, const RunCosts& whole, std::size_t runs_before)
    : whole_(whole), runs_before_(runs_before) {
  double testable_rows = 0;
  double excess = 0;
  double scale = 0;
  for (const RunCosts& row : rows) {
    const auto [before, after] = sides_of(row);
    // A row with fewer samples cannot exceed noise, however they fall.
    if (before.samples + after.samples > kLeastDeviations * kLeastDeviations) ++testable_rows;
    for (const Side& side : {before, after}) {
      if (side.mean == 0) continue;
      // Weighted by the mean, so that neither one hot row nor many rare ones decide.
      excess += side.squares / side.mean - (side.runs - 1) * side.step;
      scale += (side.runs - 1) * side.mean;
    }
  }
  common_spread_ = scale != 0 ? std::max(0.0, excess / scale) : 0;
  normal_limit_ = normal_limit(testable_rows);
  student_limit_ = student_limit(normal_limit_, kWeightOfCommonSpread + static_cast<double>(whole.size() - 2));
}

CostChange NoiseModel::compare(const RunCosts& row) const {
  auto [before, after] = sides_of(row);
  const auto [whole_before, whole_after] = sides_of(whole_);
  before.step = std::max(before.step, whole_before.step);
  after.step = std::max(after.step, whole_after.step);
  if (before.step == 0 || after.step == 0) before.step = after.step = before.step + after.step;

  // Were nothing changed, each run would be a Poisson count around one mean, in steps of its sampling period.
  const double mean = (before.mean * before.runs + after.mean * after.runs) / (before.runs + after.runs);
  const double of_sampling = mean * (before.step / before.runs + after.step / after.runs);
  double noise = normal_limit_ * std::sqrt(of_sampling);
  if (const double degrees = before.runs + after.runs - 2; degrees > 0) {
    const double of_means = 1 / before.runs + 1 / after.runs;
    const double common = of_sampling + common_spread_ * mean * mean * of_means;
    const double own = (before.squares + after.squares) / degrees * of_means;
    const double variance = (kWeightOfCommonSpread * common + degrees * own) / (kWeightOfCommonSpread + degrees);
    noise = std::max(noise, student_limit_ * std::sqrt(variance));
  }
  return {mean_of(std::span(row).first(runs_before_)), mean_of(std::span(row).subspan(runs_before_)), noise};
}

std::pair<NoiseModel::Side, NoiseModel::Side> NoiseModel::sides_of(const RunCosts& row) const {
  return {Side(std::span(row).first(runs_before_)), Side(std::span(row).subspan(runs_before_))};
}

}  // namespace perfmill::analysis
