#pragma once

/// Marks what a shared library lets others use.
#define WARPLOG_API __attribute__((visibility("default")))
