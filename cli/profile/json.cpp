#include "cli/profile/json.hpp"

#include <nlohmann/json.hpp>

namespace warplog {

using Json = nlohmann::ordered_json;

// The JSON library finds these by their namespace.

static void to_json(Json& json, const Profile::Step& step) {
  json = {{"text", step.text}, {"estimated_rows", step.estimated_rows}, {"rows", step.rows}};
}

static void to_json(Json& json, const Profile::Plan& plan) {
  json = {{"relation", plan.relation}, {"seconds", plan.seconds}, {"new_rows", plan.new_rows}, {"steps", plan.steps}};
}

static void to_json(Json& json, const Profile::Rule& rule) {
  json = {{"file", rule.file},       {"line", rule.line}, {"column", rule.column},     {"text", rule.text},
          {"seconds", rule.seconds}, {"work", rule.work}, {"new_rows", rule.new_rows}, {"duplicates", rule.duplicates},
          {"plans", rule.plans}};
}

static void to_json(Json& json, const Profile::Activity& activity) {
  json = {{"name", activity.name}, {"seconds", activity.seconds}};
}

static void to_json(Json& json, const Profile::Delta& delta) { json = {{"round", delta.round}, {"rows", delta.rows}}; }

static void to_json(Json& json, const Profile::Relation& relation) {
  json = {{"name", relation.name},       {"rows", relation.rows},
          {"bytes", relation.bytes},     {"index_bytes", relation.index_bytes},
          {"stratum", relation.stratum}, {"deltas", relation.deltas}};
}

static void to_json(Json& json, const Profile::Launch& launch) {
  json = {{"relation", launch.relation},
          {"ending", launch.ending},
          {"subject", launch.subject},
          {"round", launch.round},
          {"seconds", launch.seconds}};
}

std::string cli::profile_json(const Receipt& receipt) {
  const Profile& profile = receipt.profile.value();
  const Json json{{"status", to_string(receipt.status)},
                  {"message", receipt.message},
                  {"device", to_string(receipt.device)},
                  {"iterations", receipt.iterations},
                  {"peak_bytes", receipt.peak_bytes},
                  {"seconds", profile.seconds},
                  {"unexplained_seconds", profile.unexplained_seconds},
                  {"activities", profile.activities},
                  {"rules", profile.rules},
                  {"relations", profile.relations},
                  {"launches", profile.launches}};
  // A rule's text need not be UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace warplog
