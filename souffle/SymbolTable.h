// The order of the virtual functions is that of Soufflé 2.5, whose users' libraries call them by place.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "souffle/RamTypes.h"

namespace souffle {

class SymbolTableIteratorInterface {
 public:
  virtual ~SymbolTableIteratorInterface() = default;
  virtual const std::pair<const std::string, const std::size_t>& get() const = 0;
  virtual bool equals(const SymbolTableIteratorInterface& other) = 0;
  virtual SymbolTableIteratorInterface& incr() = 0;
  virtual std::unique_ptr<SymbolTableIteratorInterface> copy() const = 0;
};

/// Numbers texts. What it returns a reference to stays for as long as the table lives.
class SymbolTable {
 public:
  /// Over pairs of a text and its number.
  class Iterator {
   public:
    using value_type = const std::pair<const std::string, const std::size_t>;
    using reference = value_type&;
    using pointer = value_type*;

    Iterator(std::unique_ptr<SymbolTableIteratorInterface> place) : place_(std::move(place)) {}
    Iterator(const Iterator& other) : place_(other.place_->copy()) {}
    Iterator(Iterator&&) noexcept = default;

    reference operator*() const { return place_->get(); }
    pointer operator->() const { return &**this; }
    Iterator& operator++() {
      place_->incr();
      return *this;
    }
    Iterator operator++(int) {
      Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator& other) const { return place_->equals(*other.place_); }
    bool operator!=(const Iterator& other) const { return !(*this == other); }

   private:
    std::unique_ptr<SymbolTableIteratorInterface> place_;
  };
  using iterator = Iterator;

  virtual ~SymbolTable() = default;

  virtual iterator begin() const = 0;
  virtual iterator end() const = 0;
  virtual bool weakContains(const std::string& text) const = 0;

  virtual RamDomain encode(const std::string& text) = 0;
  /// Throws std::out_of_range for a number that no symbol has.
  virtual const std::string& decode(RamDomain symbol) const = 0;
  /// These two are the same as those above.
  virtual RamDomain unsafeEncode(const std::string& text) = 0;
  virtual const std::string& unsafeDecode(RamDomain symbol) const = 0;

  /// The symbol, and whether it is new.
  virtual std::pair<RamDomain, bool> findOrInsert(const std::string& text) = 0;
};

}  // namespace souffle
