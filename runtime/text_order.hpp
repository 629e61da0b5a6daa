#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace warplog::runtime {

/// Orders numbers by the bytes of their texts, which must differ.
void sort_by_text(std::vector<std::size_t>& numbers, std::span<const std::string_view> texts, unsigned threads);

}  // namespace warplog::runtime
