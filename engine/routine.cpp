#include "engine/routine.hpp"

namespace fumo {

// Manifests hold these names, so none may change.
std::string_view name_of(Routine routine) {
  switch (routine) {
    case Routine::MatMul: return "MatMul";
    case Routine::Sort: return "Sort";
    case Routine::ArgSort: return "ArgSort";
    case Routine::Scan: return "Scan";
    case Routine::Positions: return "Positions";
    case Routine::BinCount: return "BinCount";
    case Routine::Superseded: return "Superseded";
    case Routine::Convolve: return "Convolve";
    case Routine::ConvolveToImages: return "ConvolveToImages";
    case Routine::ConvolveToFilters: return "ConvolveToFilters";
  }
  return {};
}

}  // namespace fumo
