#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "planner/rewrite/equivalence.hpp"
#include "planner/stratum.hpp"

namespace warplog::planner {

/// Answers a batch of requests for an aggregate between launches.
struct Aggregation {
  frontend::Aggregator op = frontend::Aggregator::Count;
  Kind kind = Kind::Number;
  RelationId pending = 0;   ///< The requests, each followed by its position.
  RelationId bindings = 0;  ///< A request's position, the local variables, then any value.
  Stratum stratum;          ///< Derives the second from the first.
  /// Of a user's: its functor, and the column of a request that has the initial value.
  u32 functor = 0;
  u32 initial_column = 0;
};

/// A rule of the launch that asks answers: see `Request::fold`.
struct Folding {};

struct Numbering {};

/// A request is a derived row of a relation with lattices. Its answer is the join of all such rows with its key so far:
/// the value or, if there are several, a record of them.
struct LatticeJoin {
  std::map<u32, u32> functors;  ///< By column.
};

struct Call {
  /// A column of the request, or the result of an earlier call.
  struct Operand {
    u32 number = 0;
    bool is_result = false;
  };

  frontend::Call call;  ///< Only what it calls counts.
  std::vector<Operand> operands;
};

/// The last one gives the answer.
using Calls = std::vector<Call>;

/// An answer may be a new symbol or record, so the first of several ranks gives it, and numbers those for all.
struct SharedValues {
  std::optional<RelationId> calls;  ///< The memo whose calls it makes. Without one, it packs the request as a record.
};

/// Who answers the requests in a relation.
using Responder = std::variant<Calls, Aggregation, Folding, Numbering, LatticeJoin, SharedValues>;

struct Signature {
  std::string name;
  std::vector<Kind> columns;
  std::optional<u64> size_limit;
  bool is_list = false;                        ///< Its rows may repeat, and can only be scanned.
  std::shared_ptr<const Responder> responder;  ///< If it is a memo: its rows are requests.
  bool replaces_rows = false;                  ///< Rows that rules have read may be deleted later.
  /// If its requests are the outer variables of an aggregate: a rule that has only that, as it was written.
  std::shared_ptr<const frontend::Rule> aggregate;
};

/// The relations that rules may name: the program's, then as many that hold their given facts, then those that the
/// planner adds.
class Schema {
 public:
  const Signature& operator[](RelationId id) const {
    return id < shared_->size() ? (*shared_)[id] : own_[id - shared_->size()];
  }
  [[nodiscard]] RelationId size() const { return static_cast<RelationId>(shared_->size() + own_.size()); }

  RelationId add(Signature signature);
  RelationId add_memo(std::string name, std::vector<Kind> columns, Responder responder);
  /// Adds it if need be.
  RelationId record_table(std::size_t arity);
  /// Lets copies share the relations so far, so that each query can afford one to extend.
  void share();

  [[nodiscard]] RelationId given(RelationId relation) const { return first_given + relation; }
  [[nodiscard]] bool is_given(RelationId relation) const {
    return relation >= first_given && relation < given(first_given);
  }

  /// The relation that holds its rows, or for an equivalence relation its elements.
  [[nodiscard]] RelationId stored(RelationId relation) const {
    const auto found = classes.find(relation);
    return found == classes.end() ? relation : found->second.labels;
  }

  RelationId first_given = 0;
  std::map<std::size_t, RelationId> record_tables;  ///< By their number of fields.
  std::map<RelationId, Classes> classes;
  /// For a relation with lattices: the memo of its joins.
  std::map<RelationId, RelationId> lattice_memos;

 private:
  std::shared_ptr<const std::vector<Signature>> shared_ = std::make_shared<std::vector<Signature>>();
  std::vector<Signature> own_;
};

}  // namespace warplog::planner
