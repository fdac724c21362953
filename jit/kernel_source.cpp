#include "jit/kernel_source.hpp"

#include "engine/kernel_facts.hpp"
#include "jit/cuda_printer.hpp"
#include "jit/lowering.hpp"

namespace fumo::jit {

std::string cuda_source(const Kernel& planned) {
  const std::string name = kernel_name(planned);
  return "// " + name + '\n' + print_cuda(lower(planned, Target::Cuda), name);
}

HostSource host_source(const Kernel& planned) {
  HostSource source = print_llvm(lower(planned, Target::Cpu));
  source.text.insert(0, "; " + kernel_name(planned) + '\n');
  return source;
}

}  // namespace fumo::jit
