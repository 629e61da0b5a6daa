// The commands that tell what the database holds, and how it came to.
#pragma once

#include "cli/repl/commands.hpp"

namespace warplog::cli {

void show_relations(const Command::Call& call);
void show_rules(const Command::Call& call);
void show_plan(const Command::Call& call);
void show_receipt(const Command::Call& call);
void show_profile(const Command::Call& call);
void show_why(const Command::Call& call);
void show_why_not(const Command::Call& call);
void set_depth(const Command::Call& call);

}  // namespace warplog::cli
