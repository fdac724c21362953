#include "runtime/cuda/routines/routines.hpp"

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
    default: return bits_type_name(dtype);
  }
}

Program::Program(Device& device, std::string definitions, std::string_view template_name)
    : device_(device), source_(std::move(definitions)) {
  source_ += template_text(template_name);
}

void run_device_routine(Device& device, const Call& call) {
  switch (call.routine) {
    case Routine::Sort:
    case Routine::ArgSort: return sort_rows(device, call);
    case Routine::Scan: return scan_lines(device, static_cast<Op>(call.option), call.inputs[0].data, call.output);
    case Routine::Positions: return find_positions(device, call);
    case Routine::BinCount: return fill_bins(device, call);
    case Routine::MatMul: fail_internally("matrix products go to cuBLAS");
  }
}

}  // namespace fumo::cuda
