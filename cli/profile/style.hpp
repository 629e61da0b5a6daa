#pragma once

#include <string_view>

namespace warplog::cli {

inline constexpr std::string_view kPageStyle = R"css(
:root { color-scheme: light dark; --page: #fff; --card: #f5f6f8; --line: #dcdfe5; --ink: #1b1f27; --dim: #5d6675;
  --warn: #b3400a; --c0: #2a6fdb; --c1: #d9730d; --c2: #12916a; --c3: #c23b7c; --c4: #7b52d1; --c5: #8f7a00;
  --c6: #0b8ea8; --c7: #6b7280 }
@media (prefers-color-scheme: dark) {
  :root { --page: #14171c; --card: #1d2129; --line: #333a46; --ink: #e4e7ec; --dim: #9aa3b2; --warn: #ffa064;
    --c0: #6aa5ff; --c1: #f5a14c; --c2: #3fcf9e; --c3: #f27cb4; --c4: #b195f5; --c5: #d9c84a; --c6: #4fcbe3;
    --c7: #a3aab8 }
}
* { box-sizing: border-box }
body { max-width: 1200px; margin: 0 auto; padding: 28px 24px 56px; background: var(--page); color: var(--ink);
  font: 14px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums }
h1 { margin: 0; font-size: 22px; overflow-wrap: anywhere }
h2 { margin: 36px 0 0; font-size: 17px }
p { margin: 2px 0 12px }
code { font: 13px/1.5 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere }
.dim, th { color: var(--dim) }
.warn { color: var(--warn); font-weight: 600 }
.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(140px, 1fr)); gap: 10px }
.tiles div { padding: 10px 14px; border-radius: 8px; background: var(--card); color: var(--dim) }
.tiles b { display: block; font-size: 21px; color: var(--ink) }
.bar { display: inline-block; width: 72px; height: 8px; margin-left: 8px; border-radius: 2px; background: var(--line) }
.bar i { display: block; height: 100%; border-radius: 2px; background: var(--c0) }
.scrolls { overflow-x: auto }
table { width: 100%; border-collapse: collapse }
th { font-weight: 400 }
th, td { padding: 5px 10px; border-bottom: 1px solid var(--line); text-align: right; white-space: nowrap }
th:first-child, td:first-child { text-align: left; white-space: normal }
.worded tr > :nth-child(2) { text-align: left; white-space: normal; color: var(--dim) }
summary { cursor: pointer; padding: 8px 10px }
.rules { min-width: 860px }
.rules summary, .rules header { display: grid; grid-template-columns: 1fr 80px 144px 80px 90px 90px; gap: 0 8px;
  padding: 8px 10px 8px 28px; text-align: right; position: relative }
.rules summary > :first-child, .rules header > :first-child { text-align: left }
.rules summary:hover { background: var(--card) }
.rules summary::before { content: "▸"; position: absolute; left: 10px; top: 8px; color: var(--dim) }
.rules [open] > summary::before { content: "▾" }
.rules header { color: var(--dim) }
.rules header, .rules details { border-bottom: 1px solid var(--line) }
.rules small { display: block; color: var(--dim); overflow-wrap: anywhere }
.rules .scrolls { margin: 0 0 10px 28px; padding: 4px 0; border-radius: 8px; background: var(--card) }
.plan th, .plan td { padding: 2px 10px; border: 0 }
.plan tr > :not(:first-child) { width: 120px }
figure { margin: 0 0 12px; padding: 12px 14px 4px; border-radius: 8px; background: var(--card) }
figcaption { display: flex; flex-wrap: wrap; gap: 2px 18px; overflow-wrap: anywhere }
figcaption i { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 50%;
  background: currentColor }
svg text { fill: var(--dim); font-size: 12px }
.grid { stroke: var(--line) }
.series polyline { fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round }
.series circle { fill: currentColor }
.c0 { color: var(--c0) } .c1 { color: var(--c1) } .c2 { color: var(--c2) } .c3 { color: var(--c3) }
.c4 { color: var(--c4) } .c5 { color: var(--c5) } .c6 { color: var(--c6) } .c7 { color: var(--c7) }
)css";

}  // namespace warplog::cli
