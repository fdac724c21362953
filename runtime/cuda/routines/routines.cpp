#include "runtime/cuda/routines/routines.hpp"

#include <xxhash.h>

#include <format>

#include "engine/error.hpp"
#include "templates/templates.hpp"

namespace fumo::cuda {

std::string_view bits_type_name(DType dtype) {
  switch (size_of(dtype)) {
    case 1: return "unsigned char";
    case 2: return "unsigned short";
    case 4: return "unsigned";
    default: return "unsigned long long";
  }
}

std::string_view part_type_name(DType dtype) {
  switch (info(dtype).real) {
    case DType::SFloat: return "float";
    case DType::DFloat: return "double";
    case DType::HFloat: return "Half<false>";
    case DType::BFloat: return "Half<true>";
    default: return bits_type_name(dtype);
  }
}

std::string program_source(std::string_view stem, const std::string& definitions) {
  return std::format("// {}_{:06x}\n{}{}", stem, XXH3_64bits(definitions.data(), definitions.size()) >> 40, definitions,
                     template_text(std::format("{}.cu", stem)));
}

std::vector<std::string> routine_sources(const Call& call) {
  switch (call.routine) {
    case Routine::Sort:
    case Routine::ArgSort: return {sort_source(call)};
    case Routine::Scan: {
      const auto combine = static_cast<Op>(call.option);
      const DType dtype = call.output.dtype;
      return {scan_source(combine, dtype), scan_source(combine, scan_total_type(combine, dtype))};
    }
    case Routine::Positions: return {positions_source(call), scan_source(Op::Add, DType::Int64)};
    case Routine::BinCount: return {bins_source(call)};
    case Routine::Superseded: return {superseded_source()};
    default: return {};
  }
}

void run_device_routine(Device& device, const Call& call) {
  switch (call.routine) {
    case Routine::Sort:
    case Routine::ArgSort: return sort_rows(device, call);
    case Routine::Scan: return scan_lines(device, static_cast<Op>(call.option), call.inputs[0], call.output);
    case Routine::Positions: return find_positions(device, call);
    case Routine::BinCount: return fill_bins(device, call);
    case Routine::Superseded: return mark_superseded(device, call);
    default: fail_internally("matrix products go to cuBLAS, and convolutions to cuDNN");
  }
}

}  // namespace fumo::cuda
