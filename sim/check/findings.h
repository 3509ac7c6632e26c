// Puts what the checker saw into words, once for each bug however often it happens.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "shared/profile/detail.h"
#include "shared/support/diagnostic.h"
#include "shared/support/language.h"
#include "sim/check/stamp.h"
#include "sim/events/order.h"
#include "sim/isa/program.h"

namespace warpsim::check {

/// A command, as far as a later finding may have to name it.
struct Work {
  events::OrderPtr order;
  uint64_t stream = 0;
  /// A kernel's name, or "a copy".
  std::string name;
  /// The host's call that queued a copy or a fill.
  SourceLocation call;
  /// These are a launch's.
  std::shared_ptr<const KernelCode> code;
  LaunchShape shape;
  Actor first_actor = 0;
  /// "allocates" or "frees", if that is how it writes an allocation.
  const char* verb = nullptr;
  /// Called when a launch writes what a host may be watching.
  std::function<void()> on_signal;
  /// A kernel's mangled name.
  std::string symbol;

  bool has(Actor actor) const { return code && actor - first_actor < shape.grid.volume(); }
};

/// One of the two accesses of a race. Of a copy's, only `stamp.writes()` counts.
struct Accessor {
  const Work& work;
  Stamp stamp;

  SourceLocation location() const;
  ThreadId thread() const;
  Language language() const { return language_of(location().file, work.symbol); }
};

/// A byte by the name of its allocation or array.
struct NamedByte {
  std::string label;
  uint64_t offset = 0;
};

NamedByte named_shared_byte(const isa::SharedLayout& layout, uint64_t address);

/// The read that an unset value comes from.
struct UnsetRead {
  Stamp reader;
  /// Generic for a register that nothing wrote. No instruction need have read that yet, and then
  /// `reader` is the stamp of no access.
  isa::Space space = isa::Space::Generic;
  uint64_t address = 0;
};

/// When one worker alone would have come to a finding.
struct Moment {
  /// It rises as a block runs.
  uint64_t step = 0;
  Actor block = 0;
  /// These order the pieces of one request.
  uint8_t lane = 0;
  uint8_t page = 0;

  bool operator<(const Moment& other) const {
    return std::tie(block, step, lane, page) <
           std::tie(other.block, other.step, other.lane, other.page);
  }
};

class Findings {
 public:
  /// For all that is added from now on.
  void set_moment(Moment moment) { moment_ = moment; }
  /// Empties `other`. Of the same bug, the words that one worker alone would have had are kept.
  void merge(Findings& other);

  /// A race is reported by the first of the pairs that lie farthest apart, since the remedy for
  /// those fixes the nearer ones too. `named_byte` gives a NamedByte, and is called only for such a
  /// pair.
  template <class Where>
  void add_race(const Accessor& now, const Accessor& earlier, Where named_byte) {
    if (Diagnostic* first =
            count(key_of_race(now, earlier), distance_between(now.stamp, earlier.stamp))) {
      describe_race(*first, now, earlier, named_byte());
    }
  }

  /// For two stores of a launch that nothing orders, whatever their values.
  template <class Where>
  void add_store_pair(const Accessor& now, const Accessor& earlier, Where named_byte) {
    if (Diagnostic* first = count_in(store_pairs_, key_of_race(now, earlier),
                                     distance_between(now.stamp, earlier.stamp))) {
      describe_race(*first, now, earlier, named_byte());
    }
  }
  /// Makes races of the pairs in which a store's value comes from a race between blocks.
  void judge_store_pairs(const isa::Program& program);

  /// `use` is the instruction at which the value mattered. `named_byte` is called only for the
  /// first time, and only for global and shared memory.
  template <class Where>
  void add_unset_read(const Work& launch, const UnsetRead& read, isa::Pc use, Where named_byte) {
    if (Diagnostic* first = count({DiagnosticKind::UnsetRead, read.reader.pc(), 0})) {
      const bool has_named_byte =
          read.space == isa::Space::Global || read.space == isa::Space::Shared;
      describe_unset_read(*first, launch, read, use, has_named_byte ? named_byte() : NamedByte{});
    }
  }

  void add_late_transfer(const Work& transfer, const std::string& freed);
  void add_visit_to_ended_block(const Accessor& guest);
  void add_split_barrier(const Accessor& one, const Accessor& other);
  void add_skipped_barrier(const Accessor& thread);
  void add_lane_outside_mask(const Accessor& lane, LaneMask mask);
  void add_missing_lane(const Accessor& waiter, unsigned missing_lane);

  /// How often anything was added.
  uint64_t occurrences() const { return occurrences_; }
  std::vector<Diagnostic> take();

 private:
  struct Key {
    DiagnosticKind kind;
    isa::Pc one = 0;
    isa::Pc other = 0;
    /// For a race with another command: its name.
    std::string other_launch;

    auto operator<=>(const Key&) const = default;
  };

  struct Found {
    Diagnostic diagnostic{.count = 0};
    Distance distance = Distance::None;
    /// Of the occurrence that the diagnostic describes.
    Moment moment;
  };
  using Table = std::map<Key, Found>;

  static Key key_of_race(const Accessor& now, const Accessor& earlier);
  /// Null unless this is the first time at such a distance. The caller then describes it.
  Diagnostic* count(const Key& key, Distance distance = Distance::Lane);
  Diagnostic* count_in(Table& table, const Key& key, Distance distance);
  static void merge(Table& into, Table& from);
  static void describe_race(Diagnostic& race, const Accessor& now, const Accessor& earlier,
                            const NamedByte& named_byte);
  static void describe_unset_read(Diagnostic& finding, const Work& launch, const UnsetRead& read,
                                  isa::Pc use, const NamedByte& named_byte);

  Table found_;
  Table store_pairs_;
  Moment moment_;
  uint64_t occurrences_ = 0;
};

}  // namespace warpsim::check
