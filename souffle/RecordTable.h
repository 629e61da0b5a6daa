// The order of the virtual functions is that of Soufflé 2.5, whose users' libraries call them by place.
#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>

#include "souffle/RamTypes.h"

namespace souffle {

/// Numbers the records of each arity from 1. Nil is 0.
class RecordTable {
 public:
  virtual ~RecordTable() = default;

  /// Has no effect: warplog calls functors from one thread at a time.
  virtual void setNumLanes(std::size_t lanes) = 0;

  virtual RamDomain pack(const RamDomain* fields, std::size_t arity) = 0;
  virtual RamDomain pack(const std::initializer_list<RamDomain>& fields) = 0;
  /// The fields stay where they are for as long as the table lives. Null if there is no such record.
  virtual const RamDomain* unpack(RamDomain record, std::size_t arity) const = 0;

  /// Calls `visit(fields, arity, record)` for each record.
  virtual void enumerate(const std::function<void(const RamDomain*, std::size_t, RamDomain)>& visit) const = 0;
};

/// For fields in an array or a span.
template <class Table, class Fields>
auto pack(Table&& table, const Fields& fields) -> decltype(table.pack(fields.data(), fields.size())) {
  return table.pack(fields.data(), fields.size());
}

template <class Table>
RamDomain pack(Table&& table, std::initializer_list<RamDomain> fields) {
  return table.pack(fields);
}

}  // namespace souffle
