// Soufflé lets a driver use the tables from several threads. These take turns at the engine's.
#pragma once

#include <mutex>

#include "souffle/SouffleFunctor.h"

namespace warplog::standalone {

/// One for each program. A functor may use the program whose run calls it.
using Mutex = std::recursive_mutex;

class LockedSymbols final : public souffle::SymbolTable {
 public:
  using Word = souffle::RamDomain;

  LockedSymbols(souffle::SymbolTable& table, Mutex& mutex) : table_(table), mutex_(mutex) {}

  [[nodiscard]] iterator begin() const override { return table_.begin(); }
  [[nodiscard]] iterator end() const override { return table_.end(); }
  [[nodiscard]] bool weakContains(const std::string& text) const override {
    const std::scoped_lock lock(mutex_);
    return table_.weakContains(text);
  }
  std::pair<Word, bool> findOrInsert(const std::string& text) override {
    const std::scoped_lock lock(mutex_);
    return table_.findOrInsert(text);
  }
  [[nodiscard]] const std::string& decode(Word symbol) const override {
    const std::scoped_lock lock(mutex_);
    return table_.decode(symbol);
  }
  Word encode(const std::string& text) override { return findOrInsert(text).first; }
  Word unsafeEncode(const std::string& text) override { return encode(text); }
  [[nodiscard]] const std::string& unsafeDecode(Word symbol) const override { return decode(symbol); }

 private:
  souffle::SymbolTable& table_;
  Mutex& mutex_;
};

class LockedRecords final : public souffle::RecordTable {
 public:
  using Word = souffle::RamDomain;

  LockedRecords(souffle::RecordTable& table, Mutex& mutex) : table_(table), mutex_(mutex) {}

  void setNumLanes(std::size_t lanes) override { table_.setNumLanes(lanes); }
  Word pack(const Word* fields, std::size_t arity) override {
    const std::scoped_lock lock(mutex_);
    return table_.pack(fields, arity);
  }
  Word pack(const std::initializer_list<Word>& fields) override { return pack(fields.begin(), fields.size()); }
  [[nodiscard]] const Word* unpack(Word record, std::size_t arity) const override {
    const std::scoped_lock lock(mutex_);
    return table_.unpack(record, arity);
  }
  void enumerate(const std::function<void(const Word*, std::size_t, Word)>& visit) const override {
    const std::scoped_lock lock(mutex_);
    table_.enumerate(visit);
  }

 private:
  souffle::RecordTable& table_;
  Mutex& mutex_;
};

}  // namespace warplog::standalone
