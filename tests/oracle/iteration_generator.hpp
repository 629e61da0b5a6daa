#pragma once

#include "tests/oracle/dice.hpp"
#include "tests/oracle/model.hpp"
#include "tests/oracle/vocabulary.hpp"

namespace warplog::oracle {

/// Adds a weighted graph, and a stratum that iterates over it in one of the ways that people write. Random rules seldom
/// take many rounds and still converge.
void add_graph_iteration(Program& program, const Vocabulary& vocabulary, Dice& dice);

}  // namespace warplog::oracle
