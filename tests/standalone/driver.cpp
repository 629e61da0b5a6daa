// Drives the programs graph.dl and numbers.dl. Its argument names the scenario, whose output the test compares.
#include <iostream>
#include <map>
#include <string>
#include <thread>

#include "souffle/CompiledSouffle.h"
#include "souffle/WarplogProgram.h"

using souffle::RamDomain;
using souffle::Relation;
using souffle::SouffleProgram;

extern "C" RamDomain twice(RamDomain number) { return 2 * number; }
extern "C" RamDomain shout(souffle::SymbolTable* symbols, souffle::RecordTable* /*records*/, RamDomain text) {
  return symbols->encode(symbols->decode(text) + "!");
}

namespace {

souffle::Own<SouffleProgram> open(const std::string& name) {
  return souffle::Own<SouffleProgram>(souffle::ProgramFactory::newInstance(name));
}

void add_edge(SouffleProgram& program, const char* from, const char* to) {
  program.insert(std::make_tuple(from, to), program.getRelation("edge"));
}

void print_paths(const SouffleProgram& program) {
  std::string from;
  std::string to;
  for (souffle::tuple row : *program.getRelation("path")) {
    row >> from >> to;
    std::cout << from << to << ' ';
  }
  std::cout << "| " << *program.getRelationSize("edge") << ' ' << *program.getRelationSize("reach") << '\n';
}

void give(SouffleProgram& program, int number, unsigned count, double real) {
  souffle::tuple row(program.getRelation("given"));
  row << number << count << real << program.getRecordTable().pack({program.getSymbolTable().encode("n"), 12}) << 1;
  program.getRelation("given")->insert(row);
}

void describe() {
  const auto program = open("graph");
  for (const auto& group :
       {program->getInputRelations(), program->getInternalRelations(), program->getOutputRelations()}) {
    std::set<std::string> names;
    for (const Relation* relation : group) names.insert(relation->getName() + relation->getSignature());
    for (const std::string& name : names) std::cout << name << ' ';
    std::cout << '\n';
  }
  std::cout << program->getRelation("edge")->getAttrName(1) << ' ' << (open("absent") == nullptr) << '\n';
}

void run_again() {
  const auto program = open("graph");
  const auto other = open("graph");
  add_edge(*program, "a", "b");
  add_edge(*program, "a", "b");
  print_paths(*program);
  program->run();
  print_paths(*program);
  add_edge(*program, "b", "c");
  program->setNumThreads(2);
  program->run();
  print_paths(*program);
  program->purgeInputRelations();
  program->purgeInternalRelations();
  add_edge(*program, "c", "d");
  program->runAll("", "", false, true);
  print_paths(*program);
  print_paths(*other);
  std::cout << program->contains(std::make_tuple("a", "c"), program->getRelation("path"))
            << program->contains(std::make_tuple("a", "d"), program->getRelation("path")) << '\n';
}

void values() {
  const auto program = open("graph");
  give(*program, 3, 1, 0.5);
  give(*program, -4, 2, 2.0);
  give(*program, -4, 2, -1.5);
  give(*program, -4, 2, -2.5);
  program->run();
  // A record that is packed now must not take the number of one that the run has made.
  const RamDomain fresh = program->getRecordTable().pack({0, 99});
  std::set<std::string> made;
  for (const souffle::tuple& row : *program->getRelation("made")) {
    const RamDomain* fields = program->getRecordTable().unpack(row[0], 2);
    made.insert(program->getSymbolTable().decode(fields[0]) + std::to_string(row[0] == fresh ? 0 : fields[1]));
  }
  for (const std::string& text : made) std::cout << text << ' ';
  for (souffle::tuple& row : *program->getRelation("given")) {
    int number = 0;
    souffle::RamUnsigned count = 0;
    double real = 0;
    row >> number >> count >> real;
    std::cout << '(' << number << ' ' << count << ' ' << real << ')';
    give(*program, -9, 0, 0);
  }
  std::cout << ' ' << *program->getRelationSize("given") << '\n';
}

void files() {
  const auto program = open("graph");
  souffle::ProfileEventSingleton::instance().setOutputFile("profile.json");
  program->runAll("in", "out", true, false);
  program->insert(std::make_tuple("A", "first"), program->getRelation("path"));
  program->printAll("changed");
  program->purgeInputRelations();
  add_edge(*program, "x", "y");
  program->dumpInputs();
}

void failures() {
  const auto program = open("graph");
  const auto attempt = [](const auto& action) {
    try {
      action();
    } catch (const std::exception& error) {
      std::cout << error.what() << '\n';
    }
  };
  attempt([&] { program->loadAll("absent"); });
  add_edge(*program, "a", "b");
  give(*program, 0, 0, 0);
  attempt([&] { program->run(); });
  program->getRelation("given")->purge();
  program->run();
  print_paths(*program);
}

void many() {
  constexpr RamDomain kRows = 100000;
  const auto program = open("numbers");
  Relation* const pair = program->getRelation("pair");
  const auto fill = [&] {
    for (RamDomain at = 0; at < kRows; ++at) pair->insert({pair, {at, at * 7919 % kRows * 1000003 - 5}});
  };
  std::thread helper(fill);
  fill();
  helper.join();
  program->run();
  RamDomain in_order = 0;
  for (const souffle::tuple& row : *program->getRelation("swapped"))
    if (row[0] == in_order * 1000003 - 5 && row[1] * 7919 % kRows == in_order) ++in_order;
  RamDomain number = 0;
  std::string text;
  *program->getRelation("called")->begin() >> number >> text;
  std::cout << pair->size() << ' ' << in_order << ' ' << number << ' ' << text << '\n';
}

void wrong_kind() {
  const auto program = open("graph");
  program->insert(std::make_tuple(1, 2), program->getRelation("edge"));
}

}  // namespace

int main(int /*argc*/, char** argv) try {
  const std::map<std::string, void (*)()> scenarios{
      {"describe", describe}, {"run_again", run_again}, {"values", values},        {"files", files},
      {"failures", failures}, {"many", many},           {"wrong_kind", wrong_kind}};
  scenarios.at(argv[1])();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
