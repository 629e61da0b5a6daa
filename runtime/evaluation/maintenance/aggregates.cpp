#include "runtime/evaluation/maintenance/aggregates.hpp"

#include <utility>

#include "planner/domain.hpp"
#include "planner/rewrite/aggregate_updates.hpp"

namespace warplog::runtime {
namespace {

class MemoUpdate {
 public:
  MemoUpdate(const planner::Request& request, Executor& executor, Scratch& scratch, Changes& changes)
      : request_(request),
        executor_(executor),
        catalog_(executor.catalog),
        scratch_(scratch),
        changes_(changes),
        signature_(catalog_.schema()[request.memo]),
        rules_(request.memo, catalog_.schema(), changes.differences()) {}

  bool run() {
    if (!rules_.is_needed()) return true;
    std::optional<std::vector<planner::Rule>> touching = rules_.touched_rules();
    if (!touching || !catalog_.is_settled_memo(request_.memo)) return false;
    const RelationId touched = derive("touched", false, std::move(*touching));
    if (catalog_.rows(touched) == 0) return executor_.ok();

    const RelationId before = derive("old", true, {rules_.old_answers_rule(touched, request_)});
    std::vector<planner::Rule> answering;
    if (rules_.has_candidates()) {
      const RelationId candidates = derive("candidates for", true, rules_.candidate_rules(before));
      answering = rules_.extreme_rules(touched, candidates, derive("dethroned", false, rules_.dethroned_rules(before)));
    } else {
      answering = {rules_.new_answers_rule(touched, before)};
    }
    changes_.note(request_.memo, before, derive("new", true, std::move(answering)));
    if (!executor_.ok() || !changes_.settle()) return false;
    store(changes_.differences().lost, false);
    store(changes_.differences().gained, true);
    return true;
  }

 private:
  [[nodiscard]] frontend::Kind kind() const { return signature_.aggregate->body.aggregates.front().kind; }

  RelationId derive(const std::string& adjective, bool has_answers, std::vector<planner::Rule> rules) {
    planner::Signature signature{adjective + " " + signature_.name, signature_.columns};
    if (has_answers) signature.columns.push_back(kind());
    const RelationId id = scratch_.add(std::move(signature));
    if (executor_.ok()) scratch_.derive(id, std::move(rules), {});
    return id;
  }

  void store(const planner::Substitutes& differences, bool exists) {
    const auto rows = differences.find(request_.memo);
    if (rows == differences.end()) return;
    const relational::RelationView memo = catalog_.memo(request_.memo).view();
    catalog_.backend().run(relational::StoreAnswers{catalog_.relation(rows->second).rows(), memo.set, memo.answers,
                                                    request_.reply, planner::domain_of(kind()), exists});
  }

  const planner::Request& request_;
  Executor& executor_;
  Catalog& catalog_;
  Scratch& scratch_;
  Changes& changes_;
  const planner::Signature signature_;
  planner::AggregateUpdate rules_;
};

}  // namespace

bool follow_aggregates(const planner::Stratum& stratum, Executor& executor, Scratch& scratch, Changes& changes) {
  std::map<RelationId, const planner::Request*> requests;
  stratum.for_each_rule([&](const planner::Rule& rule) {
    for (const planner::Request& request : rule.requests)
      if (request.fold ||
          std::holds_alternative<planner::Aggregation>(*executor.catalog.schema()[request.memo].responder))
        requests[request.memo] = &request;
  });
  return std::ranges::all_of(requests, [&](const auto& entry) {
    return executor.catalog.schema()[entry.first].aggregate &&
           MemoUpdate(*entry.second, executor, scratch, changes).run();
  });
}

}  // namespace warplog::runtime
