// The part of LLVM's C API that Fumo calls, found in the shared library at first use.
#pragma once

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/Error.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Orc.h>
#include <llvm-c/OrcEE.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <memory>
#include <string>

// clang-format off
#define FUMO_LLVM_FUNCTIONS(X)                                                                                   \
  X(GetVersion) X(DisposeMessage) X(GetErrorMessage) X(DisposeErrorMessage) X(ConsumeError)                      \
  X(CreateMemoryBufferWithMemoryRangeCopy) X(GetBufferStart) X(GetBufferSize) X(DisposeMemoryBuffer)             \
  X(ContextCreate) X(ContextDispose) X(ParseIRInContext) X(VerifyModule) X(SetTarget) X(SetModuleDataLayout)     \
  X(GetNamedFunction) X(SetValueName2) X(AddTargetDependentFunctionAttr)                                         \
  X(GetDefaultTargetTriple) X(GetHostCPUFeatures) X(GetTargetFromTriple) X(CreateTargetMachine)                  \
  X(DisposeTargetMachine) X(CreateTargetDataLayout) X(DisposeTargetData) X(TargetMachineEmitToMemoryBuffer)      \
  X(GetFirstBasicBlock) X(GetNextBasicBlock) X(GetFirstInstruction) X(GetNextInstruction) X(GetInstructionOpcode) \
  X(TypeOf) X(GetTypeKind) X(GetVectorSize)                                                                      \
  X(CreatePassBuilderOptions) X(DisposePassBuilderOptions) X(RunPasses)                                          \
  X(OrcCreateLLJITBuilder) X(OrcLLJITBuilderSetObjectLinkingLayerCreator)                                        \
  X(OrcCreateRTDyldObjectLinkingLayerWithSectionMemoryManager)                                                   \
  X(OrcCreateLLJIT) X(OrcLLJITGetMainJITDylib) X(OrcLLJITMangleAndIntern) X(OrcLLJITAddObjectFileWithRT)         \
  X(OrcLLJITLookup) X(OrcAbsoluteSymbols) X(OrcJITDylibDefine) X(OrcJITDylibAddGenerator)                        \
  X(OrcCreateDynamicLibrarySearchGeneratorForProcess) X(OrcJITDylibCreateResourceTracker)                        \
  X(OrcResourceTrackerRemove) X(OrcReleaseResourceTracker)
// clang-format on

namespace fumo::jit {

struct LlvmApi {
#define FUMO_LLVM_POINTER(name) decltype(&LLVM##name) name = nullptr;
  FUMO_LLVM_FUNCTIONS(FUMO_LLVM_POINTER)
#undef FUMO_LLVM_POINTER

  std::string version;

  /// Copies and frees a string that LLVM allocated.
  [[nodiscard]] std::string take(char* message) const;
  /// Throws a back-end error if there is one.
  void require(LLVMErrorRef error, const char* action) const;
};

/// Loads the library that FUMO_LLVM_PATH names, or else an installed one, and sets up the host's target. Throws a
/// back-end error if it cannot.
const LlvmApi& llvm();

/// Ties an LLVM object to the function that frees it.
template <class T>
auto owned(T* object, void (*dispose)(T*)) {
  return std::unique_ptr<T, void (*)(T*)>(object, dispose);
}

}  // namespace fumo::jit
