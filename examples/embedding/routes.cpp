// Keeps the routes of a rail network up to date while its lines change.
#include <iostream>
#include <warplog/warplog.hpp>

namespace {

constexpr const char* kProgram = R"(
  .decl line(from: symbol, to: symbol)
  .decl route(from: symbol, to: symbol)
  route(x, y) :- line(x, y).
  route(x, z) :- route(x, y), line(y, z).
)";

void update(warplog::Database& database) {
  const warplog::Receipt receipt = database.run();
  if (receipt.status != warplog::Status::Converged) throw std::runtime_error(receipt.message);
}

void show(std::string_view title, const warplog::Rows& places) {
  std::cout << title << ':';
  for (const warplog::Row& row : places) std::cout << ' ' << row[0].as<std::string>();
  std::cout << '\n';
}

}  // namespace

int main() {
  warplog::Database database(kProgram);
  database.insert("line", {{"Basel", "Bern"}, {"Bern", "Thun"}, {"Thun", "Brig"}});
  update(database);
  const warplog::Query reachable = database.prepare("route(start, x)", {"start"});
  show("from Basel", reachable.run({"Basel"}));

  database.remove("line", {{"Thun", "Brig"}});
  database.insert("line", {{"Thun", "Bern"}});
  database.add("on_loop(x) :- route(x, x).");
  update(database);
  show("from Basel", reachable.run({"Basel"}));
  show("on a loop", database["on_loop"].rows());

  try {
    database.add("route(x, 7) :- line(x, _).");
  } catch (const warplog::ProgramError& error) {
    std::cout << "refused at line " << error.diagnostics().front().line << '\n';
  }
}
