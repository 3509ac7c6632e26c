// A fully associative cache's bookkeeping: entries by key, in the order of their last use.
#pragma once

#include <cstdint>
#include <list>
#include <unordered_map>
#include <utility>

namespace warpsim::model {

template <class Value>
class Lru {
 public:
  using Entry = std::pair<uint64_t, Value>;

  /// Null if there is none. It does not count as a use.
  Value* find(uint64_t key) {
    const auto found = places_.find(key);
    return found == places_.end() ? nullptr : &found->second->second;
  }

  /// Makes the entry the newest, and adds it first if there is none.
  Value& use(uint64_t key) {
    const auto [place, is_new] = places_.try_emplace(key);
    if (is_new) {
      place->second = entries_.emplace(entries_.end(), key, Value{});
    } else {
      entries_.splice(entries_.end(), entries_, place->second);
    }
    return place->second->second;
  }

  Value take_oldest() {
    const Entry oldest = entries_.front();
    places_.erase(oldest.first);
    entries_.pop_front();
    return oldest.second;
  }

  size_t size() const { return entries_.size(); }
  /// The oldest first.
  const std::list<Entry>& entries() const { return entries_; }

 private:
  std::list<Entry> entries_;
  std::unordered_map<uint64_t, typename std::list<Entry>::iterator> places_;
};

}  // namespace warpsim::model
