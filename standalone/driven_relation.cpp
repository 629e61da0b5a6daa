#include "standalone/driven_relation.hpp"

#include <fmt/format.h>

#include "frontend/print.hpp"
#include "runtime/io/content_order.hpp"
#include "runtime/writing.hpp"

namespace warplog::standalone {
namespace {

std::string attribute_type(const frontend::Column& column, const frontend::ValueType* type, const std::string* name) {
  if (type != nullptr)
    return (type->form == frontend::ValueType::Form::Record ? "r:" : "+:") + (name != nullptr ? *name : type->name);
  const std::string_view kind = frontend::spelling(column.kind);
  return fmt::format("{}:{}", column.kind == frontend::Kind::Number ? 'i' : kind.front(),
                     name != nullptr ? *name : kind);
}

}  // namespace

class DrivenRelation::Place final : public iterator_base {
 public:
  /// Without rows, it is the end of any list.
  Place(const DrivenRelation& relation, std::shared_ptr<const HostRows::List> rows)
      : iterator_base(reinterpret_cast<std::size_t>(&relation)),
        rows_(std::move(rows)),
        left_(rows_ ? rows_->count : 0) {
    if (rows_) tuple_.emplace(&relation);
  }

  void operator++() override { --left_; }
  souffle::tuple& operator*() override {
    souffle::tuple& tuple = tuple_.value();
    const std::size_t first = (rows_->count - left_) * tuple.size();
    for (std::size_t column = 0; column < tuple.size(); ++column) tuple[column] = rows_->values[first + column];
    tuple.rewind();
    return tuple;
  }
  [[nodiscard]] iterator_base* clone() const override { return new Place(*this); }

 private:
  [[nodiscard]] bool equal(const iterator_base& other) const override {
    return left_ == static_cast<const Place&>(other).left_;
  }

  std::shared_ptr<const HostRows::List> rows_;
  std::size_t left_;
  std::optional<souffle::tuple> tuple_;
};

DrivenRelation::DrivenRelation(runtime::Session& session, frontend::RelationId id,
                               std::span<const std::string> type_names, souffle::SymbolTable& symbols, Mutex& mutex)
    : session_(session),
      id_(id),
      declared_(session.program().relations[id]),
      symbols_(symbols),
      mutex_(mutex),
      rows_(declared_.columns) {
  for (const frontend::Column& column : declared_.columns) {
    const std::string* const name = types_.size() < type_names.size() ? &type_names[types_.size()] : nullptr;
    types_.push_back(attribute_type(column, session.dictionary().type_of(column), name));
  }
}

std::span<const frontend::Value> DrivenRelation::values_of(const souffle::tuple& row) const {
  if (row.size() != types_.size())
    throw UsageError(fmt::format("{} has {} columns, and the tuple {}", declared_.name, types_.size(), row.size()));
  return {row.data, row.size()};
}

void DrivenRelation::insert(const souffle::tuple& row) {
  // As in Soufflé, this is a failed assertion.
  if (&row.getRelation() != this)
    souffle::fatal("a tuple of %s cannot be inserted into %s", row.getRelation().getName(), declared_.name);
  const std::scoped_lock lock(mutex_);
  append(values_of(row), 1);
}

bool DrivenRelation::contains(const souffle::tuple& row) const {
  const std::scoped_lock lock(mutex_);
  return fetch().contains(values_of(row));
}

DrivenRelation::iterator DrivenRelation::begin() const {
  const std::scoped_lock lock(mutex_);
  return {std::make_unique<Place>(*this, fetch().sorted())};
}

DrivenRelation::iterator DrivenRelation::end() const { return {std::make_unique<Place>(*this, nullptr)}; }

std::size_t DrivenRelation::size() const {
  const std::scoped_lock lock(mutex_);
  return is_in_evaluator_ ? session_.current_evaluator().size(id_) : rows_.size();
}

void DrivenRelation::purge() {
  const std::scoped_lock lock(mutex_);
  rows_.clear();
  is_on_host_ = true;
  is_in_evaluator_ = false;
}

HostRows& DrivenRelation::fetch() const {
  if (is_on_host_) return rows_;
  HostRows fetched(declared_.columns);
  session_.call([&] {
    session_.current_evaluator().query([&](runtime::QueryContext& context) {
      const frontend::RelationId id = context.rows_of(id_);
      fetched.reserve(context.catalog().rows(id));
      context.read_unsorted(id, std::bind_front(&HostRows::append, &fetched));
    });
  });
  is_on_host_ = true;
  return rows_ = std::move(fetched);
}

const HostRows& DrivenRelation::detach() {
  fetch();
  is_in_evaluator_ = false;
  return rows_;
}

void DrivenRelation::append(std::span<const frontend::Value> values, std::size_t count) {
  detach();
  rows_.append(values, count);
}

void DrivenRelation::take_result() {
  rows_.clear();
  is_on_host_ = false;
  is_in_evaluator_ = true;
}

void DrivenRelation::write(const runtime::Transfer& transfer, runtime::Destination& destination) const {
  session_.call([&] {
    if (is_in_evaluator_) return runtime::write_rows(session_, transfer, runtime::Part::AllRows, destination, {});
    const runtime::Dictionary dictionary = session_.dictionary();
    const auto source = [&](const runtime::RowSink& sink) {
      const std::size_t count = rows_.size();
      if (count == 0) return;
      const std::vector<frontend::Value>& values = rows_.unsorted().values;
      sink(values.empty() ? values : runtime::sort_by_content(values, declared_.columns, dictionary), count);
    };
    runtime::format_of(transfer.medium).write(transfer, declared_, source, dictionary, destination);
  });
}

}  // namespace warplog::standalone
