// How a driver uses a generated program. Members and virtual functions stand in the order of Soufflé 2.5.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

// Users' code counts on this header for these, and for what they include.
#include <atomic>
#include <cmath>
#include <mutex>
#include <regex>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "souffle/RamTypes.h"
#include "souffle/RecordTable.h"
#include "souffle/SymbolTable.h"
#include "souffle/utility/MiscUtil.h"

namespace souffle {

class tuple;

/// A set of tuples. It iterates in the order of its columns: numbers by value, symbols and records by their numbers.
class Relation {
 public:
  using arity_type = std::size_t;

 protected:
  class iterator_base {
   public:
    explicit iterator_base(std::size_t relation) : id(relation) {}
    virtual std::size_t getId() const { return id; }
    virtual ~iterator_base() = default;
    virtual void operator++() = 0;
    virtual tuple& operator*() = 0;
    virtual iterator_base* clone() const = 0;
    bool operator==(const iterator_base& other) const { return id == other.id && equal(other); }

   protected:
    virtual bool equal(const iterator_base& other) const = 0;

    std::size_t id;  // NOLINT(readability-identifier-naming)
  };

 public:
  /// It goes over the tuples that there were at `begin()`.
  class iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = tuple;
    using difference_type = std::ptrdiff_t;
    using pointer = tuple*;
    using reference = tuple&;

    iterator() = default;
    iterator(std::unique_ptr<iterator_base> place) : place_(place.release()) {}
    iterator(const iterator& other) : place_(other.place_ == nullptr ? nullptr : other.place_->clone()) {}
    iterator(iterator&& other) noexcept : place_(std::exchange(other.place_, nullptr)) {}
    iterator& operator=(iterator other) noexcept {
      std::swap(place_, other.place_);
      return *this;
    }
    ~iterator() { delete place_; }

    tuple& operator*() const { return **place_; }
    tuple* operator->() const { return &**place_; }
    iterator& operator++() {
      ++*place_;
      return *this;
    }
    iterator operator++(int) {
      iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const iterator& other) const {
      return place_ == nullptr || other.place_ == nullptr ? place_ == other.place_ : *place_ == *other.place_;
    }
    bool operator!=(const iterator& other) const { return !(*this == other); }

   private:
    iterator_base* place_ = nullptr;  // A unique_ptr would be several times as slow in a build without optimisation.
  };

  virtual ~Relation() = default;

  virtual void insert(const tuple& row) = 0;
  virtual bool contains(const tuple& row) const = 0;
  virtual iterator begin() const = 0;
  virtual iterator end() const = 0;
  virtual std::size_t size() const = 0;
  virtual std::string getName() const = 0;
  /// `KIND:TYPE`, where the kind is `i`, `u`, `f`, `s`, `r` for a record, or `+` for an algebraic type.
  virtual const char* getAttrType(std::size_t column) const = 0;
  virtual const char* getAttrName(std::size_t column) const = 0;
  virtual arity_type getArity() const = 0;
  virtual arity_type getAuxiliaryArity() const = 0;
  virtual SymbolTable& getSymbolTable() const = 0;
  virtual void purge() = 0;

  arity_type getPrimaryArity() const { return getArity() - getAuxiliaryArity(); }
  std::string getSignature() const {
    std::string types;
    for (arity_type column = 0; column < getArity(); ++column)
      types.append(column > 0 ? "," : "").append(getAttrType(column));
    return '<' + types + '>';
  }
};

/// A row of a relation, which is written and read like a stream. As in Soufflé, a value of the wrong kind, or one too
/// many, fails an assertion.
class tuple {
  const Relation& relation_;
  std::vector<RamDomain> words_;
  std::size_t next_ = 0;

 public:
  const RamDomain* data = words_.data();

  tuple(const Relation* relation) : relation_(*relation), words_(relation->getArity()) {}
  tuple(const Relation* relation, std::initializer_list<RamDomain> words)
      : relation_(*relation), words_(words), next_(words.size()) {
    assert(words.size() == relation->getArity() && "the relation has another number of columns");
  }
  tuple(const tuple& other) : relation_(other.relation_), words_(other.words_), next_(other.next_) {}

  const Relation& getRelation() const { return relation_; }
  Relation::arity_type size() const { return words_.size(); }
  RamDomain& operator[](std::size_t column) { return words_[column]; }
  const RamDomain& operator[](std::size_t column) const { return data[column]; }
  auto begin() { return words_.begin(); }
  auto end() { return words_.end(); }
  void rewind() { next_ = 0; }

  tuple& operator<<(const std::string& text) { return put('s', relation_.getSymbolTable().encode(text)); }
  tuple& operator<<(RamSigned number) { return put('i', number); }
  tuple& operator<<(RamUnsigned number) { return put('u', ramBitCast(number)); }
  tuple& operator<<(RamFloat number) { return put('f', ramBitCast(number)); }
  /// Code that was written for 32-bit words streams `int` and `unsigned`.
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer> || std::is_enum_v<Integer>, int> = 0>
  tuple& operator<<(Integer number) {
    return put(next_is('u') ? 'u' : 'i', static_cast<RamDomain>(number));
  }

  tuple& operator>>(std::string& text) {
    text = relation_.getSymbolTable().decode(advance('s'));
    return *this;
  }
  tuple& operator>>(RamSigned& number) { return get<RamSigned>('i', number); }
  tuple& operator>>(RamUnsigned& number) { return get<RamUnsigned>('u', number); }
  tuple& operator>>(RamFloat& number) { return get<RamFloat>('f', number); }
  tuple& operator>>(float& number) { return get<RamFloat>('f', number); }
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  tuple& operator>>(Integer& number) {
    return get<RamSigned>(next_is('u') ? 'u' : 'i', number);
  }

 private:
  /// Records and algebraic values are streamed as their numbers.
  bool next_is(char kind) const {
    const char found = *relation_.getAttrType(next_);
    return found == kind || (kind == 'i' && (found == 'r' || found == '+'));
  }
  RamDomain& advance([[maybe_unused]] char kind) {
    assert(next_is(kind) && "the tuple has no next column of this kind");
    return words_[next_++];
  }
  tuple& put(char kind, RamDomain word) {
    advance(kind) = word;
    return *this;
  }
  template <class Word, class Number>
  tuple& get(char kind, Number& number) {
    number = static_cast<Number>(ramBitCast<Word>(advance(kind)));
    return *this;
  }
};

/// Failures are exceptions, derived from std::exception.
class SouffleProgram {
 public:
  virtual ~SouffleProgram() = default;

  /// Adds what follows from the tuples that the relations hold.
  virtual void run() {}
  /// The same. `withIO` loads before and prints after, and `prune` empties all relations but the outputs.
  virtual void runAll(std::string factDirectory = "", std::string outputDirectory = "", bool withIO = false,
                      bool prune = true) = 0;
  virtual void loadAll(std::string factDirectory = "") = 0;
  virtual void printAll(std::string outputDirectory = "") = 0;
  virtual void dumpInputs() = 0;
  virtual void dumpOutputs() = 0;
  /// For the CPU back end and for files; 0 for all cores.
  virtual void setNumThreads(std::size_t threads) { numThreads = threads; }
  virtual void executeSubroutine(std::string name,  // NOLINT(performance-unnecessary-value-param)
                                 const std::vector<RamDomain>& /*arguments*/, std::vector<RamDomain>& /*results*/) {
    fatal("there is no subroutine %s", name);
  }
  virtual SymbolTable& getSymbolTable() = 0;
  virtual RecordTable& getRecordTable() = 0;

  std::size_t getNumThreads() const { return numThreads; }
  void setPerformIO(bool withIO) { performIO = withIO; }
  void setPruneImdtRels(bool prune) { pruneImdtRels = prune; }

  /// Null if there is none.
  Relation* getRelation(const std::string& name) const {
    const auto found = relationMap.find(name);
    return found == relationMap.end() ? nullptr : found->second;
  }
  std::optional<std::size_t> getRelationSize(const std::string& name) const {
    const Relation* const relation = getRelation(name);
    return relation == nullptr ? std::nullopt : std::optional(relation->size());
  }
  std::optional<std::string> getRelationName(const std::string& name) const {
    return getRelation(name) == nullptr ? std::nullopt : std::optional(name);
  }
  std::vector<Relation*> getInputRelations() const { return inputRelations; }
  std::vector<Relation*> getOutputRelations() const { return outputRelations; }
  std::vector<Relation*> getInternalRelations() const { return internalRelations; }
  std::vector<Relation*> getAllRelations() const { return allRelations; }

  void purgeInputRelations() { purge(inputRelations); }
  void purgeOutputRelations() { purge(outputRelations); }
  void purgeInternalRelations() { purge(internalRelations); }

  template <class... Values>
  void insert(const std::tuple<Values...>& values, Relation* relation) {
    relation->insert(rowOf(values, relation));
  }
  template <class... Values>
  bool contains(const std::tuple<Values...>& values, Relation* relation) {
    return relation->contains(rowOf(values, relation));
  }

 protected:
  void addRelation(const std::string& name, Relation& relation, bool isInput, bool isOutput) {
    allRelations.push_back(relationMap[name] = &relation);
    if (isInput) inputRelations.push_back(&relation);
    if (isOutput) outputRelations.push_back(&relation);
    if (!isInput && !isOutput) internalRelations.push_back(&relation);
  }

  std::map<std::string, Relation*> relationMap;
  std::vector<Relation*> inputRelations;
  std::vector<Relation*> outputRelations;
  std::vector<Relation*> internalRelations;
  std::vector<Relation*> allRelations;
  std::size_t numThreads = 1;
  bool performIO = false;
  bool pruneImdtRels = true;

 private:
  static void purge(const std::vector<Relation*>& relations) {
    for (Relation* const relation : relations) relation->purge();
  }
  template <class Values>
  static tuple rowOf(const Values& values, const Relation* relation) {
    tuple row(relation);
    std::apply([&](const auto&... value) { static_cast<void>((row << ... << value)); }, values);
    return row;
  }
};

/// Each generated file has one, under the file's name.
class ProgramFactory {
 public:
  virtual SouffleProgram* newInstance() = 0;
  virtual ~ProgramFactory() = default;

  /// Null if no such program is linked in. The caller deletes it.
  static SouffleProgram* newInstance(const std::string& program) {
    const auto found = getFactoryRegistry().find(program);
    return found == getFactoryRegistry().end() ? nullptr : found->second->newInstance();
  }

 protected:
  explicit ProgramFactory(std::string program) : name(std::move(program)) {
    if (!getFactoryRegistry().emplace(name, this).second) fatal("two programs are linked in as %s", name);
  }

  ProgramFactory* link = nullptr;
  std::string name;

 private:
  static std::map<std::string, ProgramFactory*>& getFactoryRegistry() {
    static std::map<std::string, ProgramFactory*> factoryReg;
    return factoryReg;
  }
};

}  // namespace souffle
