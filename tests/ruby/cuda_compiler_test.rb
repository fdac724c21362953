# frozen_string_literal: true

require_relative "cuda_helper"

# NVRTC, the driver's calls, and launching a program's own kernels.
class CudaCompilerTest < Minitest::Test
  include CudaTestHelper

  Driver = CUDA::Driver
  NVRTC = CUDA::NVRTC
  SEVEN = %(extern "C" __global__ void seven(int* out) { *out = 7; }\n)

  def needs_real_nvrtc
    skip "the stand-in's NVRTC gives no PTX" if stand_in?
    skip "needs the CUDA Toolkit" unless Fumo::Native.const_defined?(:GPU, false)
  end

  def ptx = CUDA::Compiler.new.compile_using_nvrtc(SEVEN)

  def value_from(mod, name = "seven")
    out = Cumo::Int32[0]
    mod.get_function(name).launch([out], grid: 1, block: 1)
    out.to_a.first
  end

  def test_kernel_names
    names = ["_a1", "", "1a", "a b", "a\n", "a$"]
    assert_equal(["_a1"], names.select { |name| CUDA::Compiler.valid_kernel_name?(name) })
  end

  def test_nvrtc_by_handle
    needs_real_nvrtc
    assert_operator NVRTC.nvrtcVersion.first, :>=, 12
    source = %(#include "value.h"\ntemplate <class T> __global__ void put(T* out) { *out = VALUE + MORE; })
    program = NVRTC.nvrtcCreateProgram(source, "put.cu", ["#define VALUE 4000"], ["value.h"])
    NVRTC.nvrtcAddNameExpression(program, "put<int>")
    assert_raises(CUDA::NVRTCError) { NVRTC.nvrtcGetPTX(program) }
    assert_raises(CUDA::NVRTCError) { NVRTC.nvrtcCompileProgram(program, []) }
    assert_match(/put\.cu\(2\).*MORE/, NVRTC.nvrtcGetProgramLog(program))
    NVRTC.nvrtcCompileProgram(program, ["-DMORE=321"])
    assert_match(/\.entry #{NVRTC.nvrtcGetLoweredName(program, "put<int>")}.*4321/m, NVRTC.nvrtcGetPTX(program))
    NVRTC.nvrtcDestroyProgram(program)
    assert_raises(ArgumentError) { NVRTC.nvrtcGetPTX(program) }
    assert_raises(ArgumentError) { NVRTC.nvrtcCreateProgram(source, "put.cu", ["a"], []) }
    assert_raises(TypeError) { NVRTC.nvrtcCreateProgram(source, "put.cu", nil, []) }
  end

  def test_ptx_for_a_named_architecture_needs_no_gpu
    needs_real_nvrtc
    code, names = CUDA::Compiler.new.compile_using_nvrtc(KERNELS, arch: "compute_80", name_expressions: ["put<3>"])
    assert_match(/\.target sm_80/, code)
    assert_equal({ "put<3>" => "_Z3putILi3EEvPi" }, names)
  end

  def test_a_compile_error_has_the_log_and_can_dump_the_source
    needs_real_nvrtc
    program = CUDA::NVRTCProgram.new("\n__global__ void f() { absent(); }", name: "mine.cu")
    assert_match(/mine\.cu\(2\): error.*absent/, assert_raises(CUDA::CompileError) { program.compile }.message)
    2.times { program.destroy }
    with_variables("CUMO_DUMP_CUDA_SOURCE_ON_ERROR" => "1") do
      assert_output("", /^2 nonsense$/) do
        assert_raises(CUDA::CompileError) { CUDA::Compiler.new.compile_using_nvrtc("\nnonsense", arch: "compute_80") }
      end
    end
    assert_raises(ArgumentError) { CUDA::NVRTCProgram.new("\0nonsense").compile }
  end

  def test_modules_come_from_memory_and_then_from_disk
    needs_gpu
    Dir.mktmpdir do |folder|
      compile = ->(**options) { CUDA::Compiler.new.compile_with_cache(SEVEN, **options) }
      with_variables("CUMO_CACHE_DIR" => folder, "CUMO_CACHE_SAVE_CUDA_SOURCE" => "1") do
        assert_compiles(1) { assert_same compile.call, compile.call }
      end
      assert_equal([SEVEN], Dir["#{folder}/*.cu"].map { |path| File.read(path) })
      CUDA::Compiler.clear_modules
      counts = stats_during { assert_equal 7, value_from(compile.call(cache_dir: folder)) }
      assert_equal [0, 1], counts.values_at(:compiles, :disk_hits)
      compile.call(cache_dir: folder).unload
      assert_equal 7, value_from(compile.call(cache_dir: folder))
      assert_compiles(1) { compile.call(cache_dir: folder, extra_source: "changed") }
    end
  end

  def test_name_expressions_survive_the_disk_cache
    needs_gpu
    2.times do
      assert_equal [3, 4], [value_from(kernels, "put<3>"), value_from(kernels, "put<4>")]
      CUDA::Compiler.clear_modules
    end
  end

  def test_linking_and_loading
    needs_gpu
    code = ptx
    cubin = nil
    CUDA::LinkState.new do |link|
      link.add_ptr_data(code, "seven.ptx")
      cubin = link.complete
    end
    [code, cubin].each { |image| CUDA::Module.new { |mod| assert_equal 7, mod.load(image) && value_from(mod) } }
    Dir.mktmpdir do |folder|
      File.write(path = "#{folder}/seven.ptx", code)
      state = Driver.cuLinkCreate
      Driver.cuLinkAddFile(state, Driver::CU_JIT_INPUT_PTX, path)
      File.binwrite(path, Driver.cuLinkComplete(state))
      Driver.cuLinkDestroy(state)
      assert_raises(ArgumentError) { Driver.cuLinkComplete(state) }
      CUDA::Module.new { |mod| assert_equal 7, mod.load_file(path) && value_from(mod) }
    end
  end

  def test_the_drivers_failures_name_the_call
    needs_gpu
    { /cuModuleLoadData/ => -> { CUDA::Module.new.load("nonsense") },
      /absent\.ptx \(cuModuleLoad\)/ => -> { CUDA::Module.new.load_file("absent.ptx") },
      /cuLinkAddData/ => -> { CUDA::LinkState.new { |link| link.add_ptr_data("nonsense", "bad.ptx") } },
      /absent \(cuModuleGetFunction\).*NOT_FOUND/ => -> { kernels.get_function("absent") },
      /absent \(cuModuleGetGlobal\).*NOT_FOUND/ => -> { kernels.get_global_var("absent") },
      /corner \(cuLaunchKernel\)/ => -> { kernels.get_function("corner").launch([floats(6)], grid: 1, block: 2000) },
      /cuDeviceGet/ => -> { Driver.cuDeviceGet(200) } }.each do |pattern, attempt|
      assert_match pattern, assert_raises(CUDA::DriverError, &attempt).message
    end
  end

  def test_a_function_dies_with_its_module
    needs_gpu
    function = nil
    CUDA::Module.new { |mod| function = mod.load(ptx) && mod.get_function("seven") }
    assert_raises(ArgumentError) { function.launch([Cumo::Int32[0]], grid: 1, block: 1) }
    assert_raises(ArgumentError) { Driver.cuModuleUnload(12_345) }
    assert_raises(TypeError) { Driver.cuModuleLoadData(nil) }
  end

  def test_a_context_of_the_programs_own_does_not_disturb_arrays
    needs_gpu
    first, made, current, values = in_child(<<~RUBY)
      driver = Fumo::CUDA::Driver
      [driver.cuCtxGetCurrent, driver.cuCtxCreate(0, driver.cuDeviceGet(0)), driver.cuCtxGetCurrent,
       (Fumo::SFloat[0, 1] * 2 + 1).to_a]
    RUBY
    assert_equal [3, made, [1, 3]], [[0, first, made].uniq.size, current, values]
  end

  def test_arguments_and_launch_sizes
    needs_gpu
    out = Cumo::DFloat.cast([0] * 4)
    kernels.get_function("echo").launch([out, 2**40, 0.25, [7, 1.5].pack("lf")], grid: 1, block: 1)
    assert_array [2**40, 0.25, 7, 1.5], out
    out = Cumo::Int32.new(7)
    kernels.get_function("corner").launch([out], grid: [2, 3], block: [4, 5, 2])
    assert_array [2, 3, 1, 4, 5, 2, 0], out
  end

  def test_bad_launches_change_nothing
    needs_gpu
    y = floats(4)
    launch = ->(list, **sizes) { kernels.get_function("axpy").launch(list, grid: 1, block: 4, **sizes) }
    good = [y, y, [1].pack("f"), 4]
    [0, [], [1] * 4, 1.0].each { |size| assert_raises(ArgumentError) { launch.call(good, grid: size) } }
    assert_raises(ArgumentError) { launch.call(good, shared_mem: -1) }
    [nil, Cumo::Bit[1], Cumo::RObject[1]].each { |x| assert_raises(TypeError) { launch.call([y, x, *good[2..]]) } }
    assert_raises(ArgumentError) { launch.call([y, y.reverse, *good[2..]]) }
    assert_raises(RuntimeError) { launch.call([y, y.dup.freeze, *good[2..]]) }
    if Runtime.cudaDriverGetVersion >= 12_040
      assert_raises(ArgumentError) { launch.call(good.first(3)) }
      assert_match(/argument 2 is 8 bytes/, assert_raises(ArgumentError) { launch.call([y, y, 1.0, 4]) }.message)
    end
    assert_array [0, 1, 2, 3], y
  end

  def test_a_launch_keeps_its_place_among_lazy_operations
    needs_gpu
    [nil, CUDA::Stream.new(non_blocking: true)].each do |stream|
      x = floats(4) * 2 + 1
      y = floats(4)
      earlier = [y * 2 + 1, y.dup]
      axpy(y, x, 10, stream: stream)
      x[1] = 0
      later = y * 2 + 1
      axpy(y[2..3], x[0..1], 100, stream: stream)
      assert_equal [[1, 3, 5, 7], [0, 1, 2, 3], [21, 63, 105, 147], [10, 31, 152, 73]], [*earlier, later, y].map(&:to_a)
    end
  end

  def test_memory_that_a_stream_still_uses_is_not_reused
    needs_gpu
    y = floats(LARGE)
    x = stored(floats(LARGE) * 2 + 1)
    axpy(y, x, 1, stream: CUDA::Stream.new)
    x.free
    assert_equal 13, (floats(LARGE, 5) * 2 + 1)[1].to_f
    assert_equal 4, y[1].to_f
  end

  def test_globals_and_dynamic_shared_memory
    needs_real_gpu
    mod = CUDA::Compiler.new.compile_with_cache(<<~CUDA)
      __device__ int table[2] = {11, 22};
      extern "C" __global__ void relay(long long last) {
        extern __shared__ int shared[];
        if (threadIdx.x == 1) shared[last] = 33;
        __syncthreads();
        if (threadIdx.x == 0) table[1] = shared[last];
      }
    CUDA
    mod.get_function("relay").launch([14_999], grid: 1, block: 2, shared_mem: 60_000, stream: CUDA::Stream.new)
    assert_equal [11, 33], mod.get_global_var("table").unpack("l*")
  end
end
