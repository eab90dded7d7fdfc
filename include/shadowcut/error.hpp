#pragma once

#include <stdexcept>

#define SHADOWCUT_API __attribute__((visibility("default")))

namespace shadowcut {

/// Base of everything the library throws, apart from `std::bad_alloc`. The message is one line.
class SHADOWCUT_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument or option that cannot be used. Nothing was changed.
class SHADOWCUT_API ArgumentError : public Error {
 public:
  using Error::Error;
};

/// A file that is missing, damaged, of the wrong kind, or cannot be written.
class SHADOWCUT_API FileError : public Error {
 public:
  using Error::Error;
};

/// A GPU that is absent, out of memory, or failed.
class SHADOWCUT_API DeviceError : public Error {
 public:
  using Error::Error;
};

}  // namespace shadowcut
