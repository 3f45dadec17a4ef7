#include "fuzz/feature_corpus.hpp"

namespace refrace {

const FeatureCorpus::Entry* FeatureCorpus::pick() {
  constexpr int kRivals = 64;
  if (entries_.empty() || credit_ < 0) return nullptr;
  const Entry* rarest = &random_.pick(entries_);
  for (int rivals = 0; rivals < kRivals; ++rivals) {
    const Entry& rival = random_.pick(entries_);
    if (tallies_[rival.feature].hits < tallies_[rarest->feature].hits) rarest = &rival;
  }
  aim_ = rarest->feature;
  return rarest;
}

// An entry drifts, so that its children are not all one change from the same program. It seldom
// grows, since a long program is dear, and its spare handles hide bugs.
bool FeatureCorpus::should_replace(const Tally& tally, const Run& run, const Feature& feature) {
  constexpr std::uint32_t kRareHits = 2000;
  constexpr std::uint32_t kSlack = 2;
  if (tally.entry == 0) return true;
  if (!aim_) {
    return run.size < tally.size ||
           (tally.hits < kRareHits && run.size <= tally.size + kSlack && random_.percent(30));
  }
  if (feature.id != aim_) return false;
  const Entry& entry = entries_[tally.entry - 1];
  if (entry.program == program_) return feature.moment.decisions <= entry.schedule.size();
  return run.size <= tally.size || random_.percent(6);
}

void FeatureCorpus::keep(const Run& run, const Feature& feature) {
  Tally& tally = tallies_[feature.id];
  if (tally.entry == 0) {
    entries_.push_back({.feature = feature.id});
    tally.entry = entries_.size();
    inputs_since_news_ = 0;
  }
  tally.size = run.size;
  if (!program_) program_ = std::make_shared<const Program>(run.program);
  Entry& entry = entries_[tally.entry - 1];
  entry.program = program_;
  entry.schedule.assign(run.schedule.begin(), run.schedule.begin() + feature.moment.decisions);
  entry.point = feature.moment.next;
  entry.conditions = {.weak_memory = run.conditions.weak_memory,
                      .reuses_heap = run.conditions.reuses_heap,
                      .layout = run.conditions.layout};
}

void FeatureCorpus::add(const Run& run) {
  ++runs_;
  add_sampled(run, coverage_.features(), 1);
}

void FeatureCorpus::add_sampled(const Run& run, std::span<const Feature> features,
                                std::uint32_t one_in) {
  // Most of a run's features are in one run of twenty or more, and counting them tells nothing.
  constexpr std::uint32_t kTellingHits = 500;
  constexpr std::uint64_t kCommonOdds = 20;
  constexpr std::uint32_t kRetired = 1U << 30;
  for (const Feature& feature : features) {
    Tally& tally = tallies_[feature.id];
    tally.hits += one_in;
    if (run.is_worth_keeping && should_replace(tally, run, feature)) keep(run, feature);
    if (tally.hits > kTellingHits && (tally.hits * kCommonOdds > runs_ || tally.hits > kRetired)) {
      tally.hits = kRetired;
      coverage_.retire(feature.id);
    }
  }
}

void FeatureCorpus::end_input(std::uint64_t steps) {
  constexpr std::uint64_t kStepsPerHit = 100;
  // Children get half of the steps while new features turn up, and a fifth after that.
  constexpr std::uint64_t kLivelyInputs = 2000;
  const bool is_lively = ++inputs_since_news_ < kLivelyInputs;
  if (aim_) {
    // Or an entry whose children miss its feature, or are dear, would stay the rarest for good.
    tallies_[*aim_].hits += 1 + steps / kStepsPerHit;
    credit_ -= static_cast<std::int64_t>(steps);
  } else {
    credit_ += static_cast<std::int64_t>(is_lively ? steps : steps / 4);
  }
  aim_.reset();
  program_.reset();
}

}  // namespace refrace
