# frozen_string_literal: true

require "tmpdir"
require_relative "test_helper"

# What the tests of Fumo::CUDA share.
module CudaTestHelper
  CUDA = Fumo::CUDA
  Runtime = CUDA::Runtime

  KERNELS = <<~CUDA
    extern "C" __global__ void axpy(float* y, const float* x, float a, long long n) {
      const long long i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) y[i] += a * x[i];
    }
    struct Pair { int whole; float part; };
    extern "C" __global__ void echo(double* out, long long whole, double real, Pair pair) {
      out[0] = whole, out[1] = real, out[2] = pair.whole, out[3] = pair.part;
    }
    extern "C" __global__ void corner(int* out) {
      if (blockIdx.y != gridDim.y - 1 || blockIdx.x + threadIdx.x + threadIdx.y > 0 || threadIdx.z != 1) return;
      out[0] = gridDim.x, out[1] = gridDim.y, out[2] = gridDim.z;
      out[3] = blockDim.x, out[4] = blockDim.y, out[5] = blockDim.z;
    }
    template <int Value> __global__ void put(int* out) { *out = Value; }
  CUDA

  def gpu? = Fumo.backend == :cuda
  def stand_in? = ENV.key?("CUDA_STAND_IN")
  def needs_gpu = gpu? || skip("needs a GPU or its stand-in")
  def needs_real_gpu = (gpu? && !stand_in?) || skip("needs a real GPU")

  def kernels = CUDA::Compiler.new.compile_with_cache(KERNELS, name_expressions: ["put<3>", "put<4>"])

  # y += a * x
  def axpy(y, x, a, **options)
    kernels.get_function("axpy").launch([y, x, [a].pack("f"), y.size], grid: y.size / 64 + 1, block: 64, **options)
  end

  # Made from data, so that no kernel is compiled for it.
  def floats(count, first = 0) = Cumo::SFloat.cast(Array(first...first + count))

  def with_variables(variables)
    before = variables.to_h { |name, _| [name, ENV.fetch(name, nil)] }
    ENV.update(variables)
    yield
  ensure
    ENV.update(before)
  end
end
