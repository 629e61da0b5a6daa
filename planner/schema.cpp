#include "planner/schema.hpp"

#include <utility>

namespace warplog::planner {

RelationId Schema::add(Signature signature) {
  own_.push_back(std::move(signature));
  return size() - 1;
}

RelationId Schema::add_memo(std::string name, std::vector<Kind> columns, Responder responder) {
  return add({.name = std::move(name),
              .columns = std::move(columns),
              .responder = std::make_shared<Responder>(std::move(responder))});
}

RelationId Schema::record_table(std::size_t arity) {
  const auto [table, fresh] = record_tables.try_emplace(arity);
  if (fresh) table->second = add({"records of " + std::to_string(arity), std::vector(arity, Kind::Number)});
  return table->second;
}

void Schema::share() {
  own_.insert(own_.begin(), shared_->begin(), shared_->end());
  shared_ = std::make_shared<std::vector<Signature>>(std::exchange(own_, {}));
}

}  // namespace warplog::planner
