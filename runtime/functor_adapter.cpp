#include "runtime/functor_adapter.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "runtime/exchange/values.hpp"

namespace warplog::runtime {

SuppliedFunctor adapt_functor(Functor functor, const frontend::Functor& declaration,
                              std::function<Dictionary()> dictionary) {
  return [functor = std::move(functor), declaration, dictionary = std::move(dictionary)](auto arguments) {
    Dictionary values = dictionary();
    Row row;
    for (std::size_t at = 0; at < arguments.size(); ++at)
      row.push_back(decode(arguments[at], declaration.parameters[at], values));
    const Row result{functor(row)};
    try {
      std::vector<frontend::Value> encoded;
      encode(result, std::array{frontend::Column{"its result", declaration.result.kind, declaration.result.type}},
             values, encoded);
      return encoded.front();
    } catch (const InputError& cause) {
      throw InputError(fmt::format("the functor {}: {}", declaration.name, cause.what()));
    }
  };
}

}  // namespace warplog::runtime
