// All of the interface.
#pragma once

// Users' code counts on this header for these.
#include <unistd.h>

#include <climits>
#include <condition_variable>
#include <csignal>
#include <cstdarg>
#include <deque>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <list>
#include <queue>
#include <set>
#include <shared_mutex>
#include <thread>
#include <unordered_set>
#include <variant>

#include "souffle/SouffleFunctor.h"
#include "souffle/SouffleInterface.h"
