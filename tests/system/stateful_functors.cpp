// The part of a user's library that takes Soufflé's tables.
#include <algorithm>
#include <string>

#include "souffle/SouffleFunctor.h"

using souffle::RamDomain;
using souffle::RecordTable;
using souffle::SymbolTable;

extern "C" {

RamDomain parent_folder(SymbolTable* symbols, RecordTable* /*records*/, RamDomain path) {
  const std::string& text = symbols->decode(path);
  return symbols->encode(text.substr(0, text.rfind('/')));
}

RamDomain append(SymbolTable* symbols, RecordTable* /*records*/, RamDomain text, RamDomain more) {
  return symbols->encode(symbols->decode(text) + symbols->decode(more));
}

RamDomain midpoint(SymbolTable* /*symbols*/, RecordTable* /*records*/, RamDomain a, RamDomain b) {
  return souffle::ramBitCast((souffle::ramBitCast<double>(a) + souffle::ramBitCast<double>(b)) / 2);
}

/// Of `Box {w: number, h: number} | Dot {} | Line {length: number}`.
RamDomain flatten(SymbolTable* /*symbols*/, RecordTable* records, RamDomain shape) {
  const RamDomain* const pair = records->unpack(shape, 2);
  if (pair[0] == 0) return records->pack({2, records->unpack(pair[1], 2)[0]});
  return records->pack({1, records->pack(nullptr, 0)});
}

RamDomain push(SymbolTable* /*symbols*/, RecordTable* records, RamDomain list, RamDomain head) {
  return records->pack({head, list});
}

RamDomain hull(SymbolTable* /*symbols*/, RecordTable* records, RamDomain left, RamDomain right) {
  const RamDomain* const a = records->unpack(left, 2);
  const RamDomain* const b = records->unpack(right, 2);
  return records->pack({std::min(a[0], b[0]), std::max(a[1], b[1])});
}

RamDomain overlap(SymbolTable* /*symbols*/, RecordTable* records, RamDomain left, RamDomain right) {
  const RamDomain* const a = records->unpack(left, 2);
  const RamDomain* const b = records->unpack(right, 2);
  const RamDomain low = std::max(a[0], b[0]);
  const RamDomain high = std::min(a[1], b[1]);
  return low > high ? records->pack({0, -1}) : records->pack({low, high});
}

RamDomain either(SymbolTable* /*symbols*/, RecordTable* /*records*/, RamDomain a, RamDomain b) { return a | b; }
RamDomain both(SymbolTable* /*symbols*/, RecordTable* /*records*/, RamDomain a, RamDomain b) { return a & b; }
}
