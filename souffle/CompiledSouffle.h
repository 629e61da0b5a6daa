// All of the interface.
#pragma once

// Users' code counts on this header for these.
#include <atomic>
#include <cmath>
#include <deque>
#include <fstream>
#include <iomanip>
#include <list>
#include <mutex>
#include <set>
#include <thread>
#include <unordered_set>
#ifdef _OPENMP
#include <omp.h>
#endif

#include "souffle/SouffleFunctor.h"
#include "souffle/SouffleInterface.h"
