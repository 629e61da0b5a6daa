#include "planner/partition/reads.hpp"

#include <algorithm>

namespace warplog::planner {

const Stratum* body_of(const Request& request, const Schema& schema) {
  if (request.fold) return request.fold.get();
  const auto* const aggregation = std::get_if<Aggregation>(schema[request.memo].responder.get());
  return aggregation == nullptr ? nullptr : &aggregation->stratum;
}

const Atom& requests_atom(const Rule& inner, const Request& request, const Schema& schema) {
  static const Atom none{kError};
  const RelationId requests =
      request.fold ? request.memo : std::get<Aggregation>(*schema[request.memo].responder).pending;
  const auto found = std::ranges::find(inner.body.atoms, requests, &Atom::relation);
  return found == inner.body.atoms.end() ? none : *found;
}

std::vector<Read> reads_of(const Rule& rule, const Schema& schema) {
  std::vector<Read> reads;
  for (const Atom& atom : rule.body.atoms) reads.push_back({atom, true});
  for (const Atom& negation : rule.body.negations) reads.push_back({negation});
  for (const Request& request : rule.requests) {
    const Stratum* const body = body_of(request, schema);
    if (body == nullptr) continue;
    body->for_each_rule([&](const Rule& inner) {
      const Atom& requests = requests_atom(inner, request, schema);
      for (Read& read : reads_of(inner, schema)) {
        if (read.atom.relation == requests.relation) continue;
        for (Term& term : read.atom.terms) {
          if (!term.is_variable()) continue;
          const auto place = static_cast<std::size_t>(std::ranges::find(requests.terms, term) - requests.terms.begin());
          term = place < std::min(requests.terms.size(), request.arguments.size()) ? request.arguments[place]
                                                                                   : Term::wildcard();
        }
        reads.push_back({std::move(read.atom)});
      }
    });
  }
  return reads;
}

}  // namespace warplog::planner
