#include "axioms.hpp"

#include <algorithm>
#include <array>

namespace refrace::test {
namespace {

using Kind = Instruction::Kind;
constexpr int kMostEvents = 12;
constexpr int kInitialValue = -1;

class Relation {
 public:
  void add(int from, int to) { rows_[from] |= 1U << to; }
  bool has(int from, int to) const { return (rows_[from] >> to & 1) != 0; }

  Relation operator|(Relation other) const {
    for (int a = 0; a < kMostEvents; ++a) other.rows_[a] |= rows_[a];
    return other;
  }
  // This, and then the other.
  Relation operator*(const Relation& other) const {
    Relation both;
    for (int a = 0; a < kMostEvents; ++a) {
      for (int b = 0; rows_[a] >> b != 0; ++b) both.rows_[a] |= has(a, b) ? other.rows_[b] : 0;
    }
    return both;
  }
  Relation transitive() const {
    Relation closed = *this;
    for (int via = 0; via < kMostEvents; ++via) {
      for (unsigned& row : closed.rows_) row |= (row >> via & 1) != 0 ? closed.rows_[via] : 0;
    }
    return closed;
  }
  bool irreflexive() const {
    for (int a = 0; a < kMostEvents; ++a) {
      if (has(a, a)) return false;
    }
    return true;
  }
  bool acyclic() const { return transitive().irreflexive(); }

 private:
  unsigned rows_[kMostEvents] = {};
};

class Candidates {
 public:
  explicit Candidates(const Litmus& litmus) {
    for (const auto& thread : litmus) {
      const int first = size();
      for (const Instruction& instruction : thread) {
        for (int before = first; before < size(); ++before) sequenced_.add(before, size());
        events_.push_back(instruction);
      }
    }
    source_.resize(events_.size());
  }

  Allowed try_all() && {
    choose_successes(0);
    return allowed_;
  }

 private:
  int size() const { return static_cast<int>(events_.size()); }
  bool is_fence(int e) const { return events_[e].kind == Kind::Fence; }
  bool reads(int e) const { return events_[e].kind != Kind::Store && !is_fence(e); }
  bool failed(int e) const { return (failures_ >> e & 1) != 0; }
  bool writes(int e) const { return events_[e].kind != Kind::Load && !is_fence(e) && !failed(e); }
  Order order(int e) const { return failed(e) ? Order::Relaxed : events_[e].order; }
  int value_of(int write) const { return write == kInitialValue ? 0 : events_[write].value; }

  template <class Predicate>
  Relation those(Predicate predicate) const {
    Relation identity;
    for (int e = 0; e < size(); ++e) {
      if (predicate(e)) identity.add(e, e);
    }
    return identity;
  }

  void choose_successes(int e) {
    if (e == size()) return choose_modification_order(0);
    choose_successes(e + 1);
    if (events_[e].kind != Kind::Cas) return;
    failures_ ^= 1U << e;
    choose_successes(e + 1);
    failures_ ^= 1U << e;
  }

  void choose_modification_order(int location) {
    if (location == kLocations) return choose_sources(0);
    std::vector<int>& order = modifications_[location];
    order.assign(1, kInitialValue);
    for (int e = 0; e < size(); ++e) {
      if (writes(e) && events_[e].location == location) order.push_back(e);
    }
    do {
      choose_modification_order(location + 1);
    } while (std::next_permutation(order.begin() + 1, order.end()));
  }

  void choose_sources(int e) {
    if (e == size()) return judge();
    if (!reads(e)) return choose_sources(e + 1);
    const std::vector<int>& order = modifications_[events_[e].location];
    for (std::size_t i = 0; i < order.size(); ++i) {
      // A read-modify-write reads the last value before its own.
      if (writes(e) && (i + 1 == order.size() || order[i + 1] != e)) continue;
      const bool matches = value_of(order[i]) == events_[e].expected;
      if (events_[e].kind == Kind::Cas && matches == failed(e)) continue;
      source_[e] = order[i];
      choose_sources(e + 1);
    }
  }

  Relation synchronises_with(const Relation& read_by) const {
    const Relation fences = those([&](int e) { return is_fence(e); });
    const Relation stores = those([&](int e) { return writes(e); });
    const Relation loads = those([&](int e) { return reads(e); });
    const Relation release_sequence = stores | (read_by * stores).transitive();
    return those([&](int e) { return releases(order(e)); }) * (stores | fences * sequenced_) *
           release_sequence * read_by * (loads | sequenced_ * fences) *
           those([&](int e) { return acquires(order(e)); });
  }

  // What the single total order of seq_cst operations must contain.
  Relation seq_cst_order(const Relation& synchronises, const Relation& happens_before,
                         const Relation& coherence) const {
    const Relation accesses =
        those([&](int e) { return order(e) == Order::SeqCst && !is_fence(e); });
    const Relation fences = those([&](int e) { return order(e) == Order::SeqCst && is_fence(e); });
    const Relation strongly_before =
        (sequenced_ | accesses * synchronises * accesses | sequenced_ * happens_before * sequenced_)
            .transitive();
    return (accesses | fences) * strongly_before * (accesses | fences) |
           (accesses | fences * happens_before) * coherence * (accesses | happens_before * fences);
  }

  void judge() {
    Relation modified_before;
    Relation read_by;
    Relation overwritten_by;
    for (const std::vector<int>& order : modifications_) {
      for (std::size_t i = 2; i < order.size(); ++i) modified_before.add(order[i - 1], order[i]);
    }
    Values values;
    for (int e = 0; e < size(); ++e) {
      if (!reads(e)) continue;
      values.push_back(value_of(source_[e]));
      if (source_[e] != kInitialValue) read_by.add(source_[e], e);
      const std::vector<int>& order = modifications_[events_[e].location];
      const auto next = std::ranges::find(order, source_[e]) + 1;
      if (next != order.end() && *next != e) overwritten_by.add(e, *next);
    }
    for (const std::vector<int>& order : modifications_) values.push_back(value_of(order.back()));

    const Relation coherence = (modified_before | read_by | overwritten_by).transitive();
    const Relation synchronises = synchronises_with(read_by);
    const Relation happens_before = (sequenced_ | synchronises).transitive();
    if (!(happens_before | happens_before * coherence).irreflexive()) return;
    const Relation total = seq_cst_order(synchronises, happens_before, coherence);
    if (!total.acyclic()) return;
    allowed_.by_the_standard.insert(values);
    if ((sequenced_ | read_by | modified_before | total).acyclic()) {
      allowed_.in_one_sequence.insert(values);
    }
  }

  std::vector<Instruction> events_;
  Relation sequenced_;
  unsigned failures_ = 0;
  std::array<std::vector<int>, kLocations> modifications_;
  std::vector<int> source_;
  Allowed allowed_;
};

}  // namespace

Allowed allowed_outcomes(const Litmus& litmus) { return Candidates(litmus).try_all(); }

}  // namespace refrace::test
