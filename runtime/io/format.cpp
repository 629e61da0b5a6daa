#include "runtime/io/format.hpp"

#include "runtime/io/text_formats.hpp"

namespace warplog::runtime {

const Format* find_format(Transfer::Medium medium) {
  if (medium == Transfer::Medium::File) return &kTextFile;
  if (medium == Transfer::Medium::Console) return &kTextConsole;
  return nullptr;
}

}  // namespace warplog::runtime
