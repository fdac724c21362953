// Compiling ahead of a run, and looking at the machine. Nothing here starts a back end or needs the engine's lock.
#pragma once

#include <string>
#include <vector>

#include "kernel_cache/manifest.hpp"

namespace fumo {

struct KernelSource {
  std::string text;
  std::string origin;  ///< Of the first graph that needs it.
};

/// Each source that runs of the graphs may compile on `target`, once.
std::vector<KernelSource> sources_for(std::span<const RecordedGraph> graphs, Target target);

/// For `precompile`: this machine's CPU. A GPU is 90 for compute capability 9.0.
inline constexpr int kHostArchitecture = 0;

/// Puts the source's code in the disk cache, and tells whether that took a compile. Any threads may call it at once.
bool precompile(const std::string& source, int architecture);

/// One thing that Fumo can use.
struct Finding {
  std::string name;
  bool found;
  std::string detail;  ///< Its version, or else what is wrong and how to fix it.
};

std::vector<Finding> survey_machine();

namespace cuda {

// Without CUDA in the build, each throws a back-end error that says so.
std::vector<std::string> sources_of(const Call& call);
bool precompile(const std::string& source, int architecture);
/// Of each GPU.
std::vector<int> architectures();
void survey(std::vector<Finding>& findings);

}  // namespace cuda

/// Adds what `describe` gives, or else the error that it throws.
template <class Describe>
bool try_finding(std::vector<Finding>& findings, const char* name, const Describe& describe) {
  try {
    findings.push_back({name, true, describe()});
  } catch (const Error& error) {
    findings.push_back({name, false, error.what()});
  }
  return findings.back().found;
}

}  // namespace fumo
