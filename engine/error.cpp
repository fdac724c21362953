#include "engine/error.hpp"

namespace fumo {

void fail(ErrorKind kind, const std::string& message) { throw Error(kind, message); }

void fail(ErrorKind kind, Library library, const std::string& message) { throw Error(kind, message, library); }

void fail_internally(const char* broken_rule) {
  fail(ErrorKind::Internal, std::string("a fault in Fumo, please report it; expected that ") + broken_rule);
}

}  // namespace fumo
