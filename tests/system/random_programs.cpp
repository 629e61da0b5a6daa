#include "tests/system/random_programs.hpp"

#include <catch2/catch_test_macros.hpp>
#include <cstdlib>
#include <sstream>

#include "tests/oracle/printer.hpp"

namespace warplog::test {
namespace {

Value value_of(const oracle::Compound& compound) {
  if (!compound.branch.empty()) return Branch{compound.branch, from_oracle(compound.fields)};
  return compound.fields.empty() ? Value() : Record{from_oracle(compound.fields)};
}
Value value_of(const auto& plain) { return plain; }

oracle::Value model_of(Nil /*nil*/) { return oracle::Compound{}; }
oracle::Value model_of(const Record& record) { return oracle::Compound{"", to_oracle(record.fields)}; }
oracle::Value model_of(const Branch& branch) { return oracle::Compound{branch.name, to_oracle(branch.fields)}; }
oracle::Value model_of(const auto& plain) { return plain; }

oracle::Program declarations_of(oracle::Program program) {
  program.strata.clear();
  for (oracle::Relation& relation : program.relations) relation.facts.clear();
  return program;
}

}  // namespace

Seeds seeds_to_play(std::uint64_t usual) {
  const char* const setting = std::getenv("WARPLOG_TEST_SEEDS");
  if (setting == nullptr) return {1, usual};
  const std::string range = setting;
  const std::size_t dash = range.find('-');
  return {std::stoull(range), std::stoull(dash == std::string::npos ? range : range.substr(dash + 1))};
}

bool has_entangled_aggregates(const std::string& source) {
  try {
    const Database database(source, {.device = Device::Cpu});
  } catch (const ProgramError& error) {
    return std::string_view(error.what()).find("depend on each other") != std::string_view::npos;
  }
  return false;
}

Files outputs_of(const std::string& source, const Options& options, const planner::Tuning& tuning) {
  Database database(source, options);
  const Receipt receipt = database.run({.tuning = &tuning});
  INFO(receipt.message);
  REQUIRE(to_string(receipt.status) == "converged");
  const ScratchDirectory outputs;
  std::ostringstream console;
  database.write_outputs(outputs.path(), console);
  return read_files(outputs.path());
}

Row from_oracle(const oracle::Row& row) {
  Row values;
  for (const oracle::Value& value : row)
    values.push_back(std::visit([](const auto& held) { return value_of(held); }, value));
  return values;
}

oracle::Row to_oracle(const Row& row) {
  oracle::Row values;
  for (const Value& value : row)
    values.push_back(std::visit([](const auto& held) { return model_of(held); }, value.variant()));
  return values;
}

ChangingProgram::ChangingProgram(const oracle::Program& whole, std::uint64_t seed, const Options& options,
                                 bool has_demand)
    : whole_(whole),
      dice_(seed),
      facts_(whole.relations.size()),
      database_(oracle::print_program(declarations_of(whole), seed), options) {
  for (std::size_t stratum = 0; stratum < whole.strata.size(); ++stratum)
    for (const oracle::Rule& rule : whole.strata[stratum])
      clauses_.push_back({stratum, rule, oracle::print_rule(whole, rule, seed)});
  for (Clause& clause : clauses_)
    if (dice_.below(6) > 0 && !clause.is_present) toggle(clause);
  for (const oracle::Relation& relation : whole.relations)
    if (has_demand && dice_.percent(70)) database_.add(".demand " + relation.name);
  for (std::size_t number = 0; number < facts_.size(); ++number)
    for (const oracle::Row& fact : whole.relations[number].facts) {
      if (dice_.below(4) == 0) continue;
      facts_[number].insert(fact);
      database_.insert(whole.relations[number].name, {from_oracle(fact)});
    }
}

std::string ChangingProgram::change() {
  if (!clauses_.empty() && dice_.below(4) == 0) return toggle(clauses_[dice_.below(clauses_.size())]);
  std::string done = change_facts();
  while (dice_.below(3) == 0) done += change_facts();
  return done;
}

void ChangingProgram::forget(const std::function<void()>& action) {
  auto before = std::pair(clauses_, facts_);
  action();
  std::tie(clauses_, facts_) = std::move(before);
}

void ChangingProgram::reopen(const Options& options) {
  const ScratchDirectory folder;
  database_.checkpoint(folder.path() / "state");
  database_ = Database::open(folder.path() / "state", options);
}

std::string ChangingProgram::toggle(Clause& clause) {
  if (clause.is_present) {
    database_.retract(clause.text);
  } else {
    database_.add(clause.text, {"rules", static_cast<std::uint32_t>(&clause - clauses_.data() + 1)});
  }
  clause.is_present = !clause.is_present;
  return (clause.is_present ? "add " : "retract ") + clause.text;
}

std::string ChangingProgram::change_facts() {
  const std::size_t number = dice_.below(facts_.size());
  const oracle::Relation& relation = whole_.relations[number];
  if (relation.facts.empty()) return "";
  const bool inserts = dice_.below(2) == 0;
  oracle::Rows chosen;
  for (std::size_t count = 1 + dice_.below(4); count > 0; --count)
    chosen.insert(relation.facts[dice_.below(relation.facts.size())]);

  std::vector<Row> rows;
  std::uint64_t removed = 0;
  for (const oracle::Row& fact : chosen) {
    rows.push_back(from_oracle(fact));
    removed += facts_[number].erase(fact);
    if (inserts) facts_[number].insert(fact);
  }
  if (inserts) {
    database_.insert(relation.name, rows);
  } else {
    REQUIRE(database_.remove(relation.name, rows) == removed);
  }
  return (inserts ? "insert into " : "remove from ") + relation.name + "\n" + oracle::print_rows(chosen);
}

const oracle::Rule* ChangingProgram::rule_at(std::uint32_t line) const {
  const Clause& clause = clauses_.at(line - 1);
  return clause.is_present ? &clause.rule : nullptr;
}

oracle::Program ChangingProgram::model() const {
  oracle::Program model = declarations_of(whole_);
  model.strata.resize(whole_.strata.size());
  for (const Clause& clause : clauses_)
    if (clause.is_present) model.strata[clause.stratum].push_back(clause.rule);
  for (std::size_t number = 0; number < facts_.size(); ++number)
    model.relations[number].facts.assign(facts_[number].begin(), facts_[number].end());
  return model;
}

}  // namespace warplog::test
