// What the library throws. Misuse of its interface is a std::logic_error.
#pragma once

#include <stdexcept>

namespace warplog {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The program was refused. The message holds every diagnostic, each led by `file:line:column`.
class ProgramError : public Error {
 public:
  using Error::Error;
};

/// A fact file cannot be read, or holds a bad row. The message is led by `file` or `file:line`.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A result cannot be written.
class OutputError : public Error {
 public:
  using Error::Error;
};

/// There was no room to load or to read out rows. A run that has no room says so in its receipt instead.
class MemoryError : public Error {
 public:
  using Error::Error;
};

/// The GPU that was asked for is not there, or this build cannot use it.
class DeviceUnavailableError : public Error {
 public:
  using Error::Error;
};

/// The GPU failed. The database can only be destroyed.
class DeviceFailureError : public Error {
 public:
  using Error::Error;
};

}  // namespace warplog
