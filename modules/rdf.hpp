// N-Triples and Turtle to triples whose terms are spelled as in canonical N-Triples.
#pragma once

#include <array>
#include <string_view>

#include "modules/interface.hpp"

namespace warplog::modules {

using Triple = std::array<std::string_view, 3>;

class TripleSink {
 public:
  virtual ~TripleSink() = default;
  /// The terms are valid during the call. Returns false to end the parse.
  virtual bool add(const Triple& triple) noexcept = 0;
};

struct RdfText {
  std::string_view text;
  bool is_turtle = false;
  const char* path = nullptr;     ///< Absolute. Turtle's relative IRIs start from it.
  std::string_view blank_prefix;  ///< Goes before the label of each blank node.
};

struct Rdf {
  static constexpr const char* kName = "rdf";
  static constexpr const char* kEntry = "warplog_rdf_1";

  /// Any number of threads may call it.
  bool (*parse)(const RdfText& source, TripleSink& sink, Failure& failure) noexcept;
};

}  // namespace warplog::modules
