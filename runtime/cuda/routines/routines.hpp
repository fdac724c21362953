// The GPU's routines (engine/routine.hpp), and what they share. Their kernels are in templates/.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/memory.hpp"
#include "engine/op.hpp"
#include "runtime/cuda/device.hpp"

namespace fumo::cuda {

inline constexpr int kRoutineThreads = 256;
inline constexpr int kWarpThreads = 32;

constexpr std::int64_t groups_of(std::int64_t size, std::int64_t count) { return (count + size - 1) / size; }
constexpr Grid a_thread_each(std::int64_t count) { return {groups_of(kRoutineThreads, count), kRoutineThreads}; }
constexpr Grid a_warp_each(std::int64_t count) { return a_thread_each(count * kWarpThreads); }

inline Buffer device_scratch(std::int64_t count, std::int64_t element_bytes) {
  return {Place::Device, static_cast<std::size_t>(count * element_bytes)};
}

inline Tensor dense_tensor(const Buffer& buffer, DType dtype, const Dims& shape) {
  return {buffer.data(), dtype, shape, row_major_strides(shape)};
}

/// The unsigned C++ type of a real dtype's size.
std::string_view bits_type_name(DType dtype);
/// A float's or a complex part's own type, and otherwise `bits_type_name`.
std::string_view part_type_name(DType dtype);

/// The template `stem`.cu, after the definitions that it asks for.
std::string program_source(std::string_view stem, const std::string& definitions);
/// What a scan keeps its running values in.
DType scan_total_type(Op combine, DType dtype);
std::string scan_source(Op combine, DType dtype);
std::string sort_source(const Call& call);
std::string positions_source(const Call& call);
std::string bins_source(const Call& call);
inline std::string superseded_source() { return program_source("superseded", ""); }
/// Every source that a call with these dtypes and this option may compile, whatever its shapes.
std::vector<std::string> routine_sources(const Call& call);

/// The kernels of one source.
class Program {
 public:
  Program(Device& device, std::string source) : device_(device), source_(std::move(source)) {}

  template <class... Parameters>
  void launch(const char* kernel, Grid grid, const Parameters&... parameters) const {
    device_.launch(device_.function(source_, kernel), grid, parameters...);
  }

 private:
  Device& device_;
  std::string source_;
};

void scan_lines(Device& device, Op combine, Tensor input, const Tensor& output);
/// Sort and ArgSort.
void sort_rows(Device& device, const Call& call);
void find_positions(Device& device, const Call& call);
void fill_bins(Device& device, const Call& call);
void mark_superseded(Device& device, const Call& call);

}  // namespace fumo::cuda
