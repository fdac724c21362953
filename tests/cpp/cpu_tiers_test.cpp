// The interpreter and compiled code, against the definition of a kernel and against each other.
#include "engine/error.hpp"
#include "jit/llvm_compiler.hpp"
#include "jit/lowering.hpp"
#include "runtime/cpu/interpreter.hpp"
#include "runtime/cpu/thread_pool.hpp"
#include "tests/cpp/changed_settings.hpp"
#include "tests/cpp/immediate_maps.hpp"
#include "tests/cpp/processes.hpp"
#include "tests/cpp/random_kernel.hpp"

using namespace fumo;
using namespace fumo::test;

namespace {

constexpr std::array kShapes{KernelShape::Map, KernelShape::Scatter, KernelShape::Reduce, KernelShape::Chunked,
                             KernelShape::Row};

/// A back end with a cache folder and settings of its own.
class Tiers {
 public:
  explicit Tiers(JitChoice jit) {
    settings().jit = jit;
    settings().cache_dir = folder_.path();
  }

  Backend& backend() { return *backend_; }
  void run(Executable& executable, Arguments arguments) {
    const std::array launches{Launch{&executable, arguments}};
    backend_->prepare(launches);
    backend_->launch(launches[0]);
  }
  /// Compiles, disk hits and interpreted launches so far.
  [[nodiscard]] std::array<std::int64_t, 3> counts() const {
    return {counters.compiles - start_.compiles, counters.disk_hits - start_.disk_hits,
            counters.interpreted - start_.interpreted};
  }

 private:
  ChangedSettings changed_;
  TemporaryFolder folder_;
  Counters start_ = counters;
  std::unique_ptr<Backend> backend_ = make_cpu_backend();
};

using Counts = std::array<std::int64_t, 3>;

/// Arguments: the length, the address of the input, and that of the output.
Kernel negation() {
  Kernel kernel;
  kernel.extents = {Arg{0, false}};
  kernel.accesses = {Access{.offset = {}, .strides = {Arg{1}}}};
  kernel.code = {{.op = Op::Load, .type = DType::Int16, .access = 0, .data = 1},
                 {.op = Op::Neg, .type = DType::Int16, .in = {0, kNoValue, kNoValue}},
                 {.op = Op::Store, .type = DType::Int16, .in = {kNoValue, kNoValue, 1}, .access = 0, .data = 2}};
  kernel.argument_count = 3;
  return kernel;
}

bool negates(Tiers& tiers, Executable& executable, std::int64_t length) {
  const std::vector<std::int16_t> in(length, 5);
  std::vector<std::int16_t> out(length);
  tiers.run(executable,
            std::array{length, std::bit_cast<std::int64_t>(in.data()), std::bit_cast<std::int64_t>(out.data())});
  return out == std::vector<std::int16_t>(length, -5);
}

bool is_defined(const Kernel& kernel) {
  try {
    jit::lower(kernel, Target::Cpu);
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Applies every operation that a real type has to each pairing of its edge values.
template <class T>
struct EveryOperation {
  EveryOperation() {
    std::tie(a, b) = all_pairs(edge_values<T>(), edge_values<T>());
    kernel.extents = {Arg{0, false}};
    kernel.accesses = {Access{.offset = {}, .strides = {Arg{1}}}};
    arguments = {std::ssize(a), std::bit_cast<std::int64_t>(a.data()), std::bit_cast<std::int64_t>(b.data())};
    kernel.code = {{.op = Op::Load, .type = dtype_of<T>(), .access = 0, .data = 1},
                   {.op = Op::Load, .type = dtype_of<T>(), .access = 0, .data = 2},
                   {.op = Op::Cast, .type = DType::Int32, .in = {1, kNoValue, kNoValue}}};
    for (auto op = static_cast<std::size_t>(Op::Add); op < kOps.size(); ++op) add(static_cast<Op>(op));
    kernel.argument_count = static_cast<int>(arguments.size());
  }

  void add(Op op) {
    const Yields yields = info(op).yields;
    if (yields == Yields::Complex) return;
    const DType type = yields == Yields::Bit ? DType::Bit : yields == Yields::Int32 ? DType::Int32 : dtype_of<T>();
    Instr instr{.op = op, .type = type, .in = {0, op == Op::PowInt || op == Op::Ldexp ? 2 : 1, 0}};
    std::fill(instr.in.begin() + info(op).arity, instr.in.end(), kNoValue);
    Kernel longer = kernel;
    const auto id = static_cast<int>(longer.code.size());
    longer.code.insert(
        longer.code.end(),
        {instr,
         {.op = Op::Store, .type = type, .in = {kNoValue, kNoValue, id}, .access = 0, .data = std::ssize(arguments)}});
    if (!is_defined(longer)) return;
    kernel = longer;
    arguments.push_back(std::bit_cast<std::int64_t>((results[op] = std::vector<T>(a.size())).data()));
  }

  std::vector<T> a, b;
  Kernel kernel;
  std::vector<std::int64_t> arguments;
  std::map<Op, std::vector<T>> results;
};

}  // namespace

TEST_CASE("the interpreter stores what a kernel defines, however its tasks are split") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    RandomKernel random(kShapes[seed % kShapes.size()], seed);
    random.run_point_by_point();
    const auto expected = random.take_outputs();
    const Kernel lowered = jit::lower(random.kernel, Target::Cpu);
    for (const cpu::Loops loops : cpu::supported_loops()) {
      const cpu::Program program(lowered, loops);
      const cpu::Interpreter interpreter(lowered, program, loops, random.arguments);
      const std::int64_t middle = seed * 31 % interpreter.task_count();
      interpreter.run(middle, interpreter.task_count());
      interpreter.run(0, middle);
      CHECK((random.take_outputs() == expected));
    }
  }
}

TEST_CASE("compiled code stores what a kernel defines") {
  Tiers tiers(JitChoice::Always);
  for (unsigned seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    RandomKernel random(kShapes[seed % kShapes.size()], seed);
    random.run_point_by_point();
    const auto expected = random.take_outputs();
    tiers.run(*tiers.backend().adopt(random.kernel), random.arguments);
    CHECK((random.take_outputs() == expected));
  }
  CHECK(tiers.counts() == Counts{40, 0, 0});
}

TEST_CASE_TEMPLATE("every operation has the same bits in every tier", T, std::int8_t, std::uint32_t, std::int64_t,
                   float, double) {
  EveryOperation<T> compiled;
  Tiers tiers(JitChoice::Always);
  tiers.run(*tiers.backend().adopt(compiled.kernel), compiled.arguments);
  EveryOperation<T> interpreted;
  const Kernel lowered = jit::lower(interpreted.kernel, Target::Cpu);
  const cpu::Program program(lowered, cpu::host_loops());
  cpu::Interpreter(lowered, program, cpu::host_loops(), interpreted.arguments).run(0, std::ssize(interpreted.a));
  CHECK(compiled.results.size() > 30);
  for (const auto& [op, values] : compiled.results) {
    const std::string name(info(op).name);
    CHECK_MESSAGE(std::ranges::equal(values, interpreted.results[op], identical<T>), name);
  }
}

TEST_CASE("a kernel is interpreted at first sight, and falls due at its third launch") {
  Tiers tiers(JitChoice::Auto);
  auto executable = tiers.backend().adopt(negation());
  for (const Counts expected : {Counts{0, 0, 1}, Counts{0, 0, 2}, Counts{1, 0, 3}, Counts{1, 0, 3}}) {
    CHECK(negates(tiers, *executable, 300'000));
    tiers.backend().finish_compiling();
    CHECK(tiers.counts() == expected);
  }
}

TEST_CASE("a kernel in a loop comes to be compiled though nothing waits for it, in a forked child too") {
  Tiers tiers(JitChoice::Auto);
  auto executable = tiers.backend().adopt(negation());
  const auto loops_until_compiled = [&] {
    bool right = true;
    for (int turn = 0; turn < 200'000 && tiers.counts()[0] + tiers.counts()[1] == 0; ++turn) {
      right = right && negates(tiers, *executable, 300'000);
    }
    const Counts before = tiers.counts();
    return right && negates(tiers, *executable, 300'000) && tiers.counts() == before;
  };
  for (int turn = 0; turn < 200'000 && !has_errand() && tiers.counts()[0] == 0; ++turn) {
    REQUIRE(negates(tiers, *executable, 300'000));
  }
  CHECK(holds_in_child(loops_until_compiled));
  CHECK(loops_until_compiled());
}

TEST_CASE("a tiny kernel is never compiled, and a huge one at once") {
  Tiers tiers(JitChoice::Auto);
  auto tiny = tiers.backend().adopt(negation());
  for (int turn = 0; turn < 20; ++turn) CHECK(negates(tiers, *tiny, 100));
  CHECK(tiers.counts() == Counts{0, 0, 20});
  const std::array<std::int64_t, 3> arguments{std::int64_t{1} << 40};
  const auto huge = tiers.backend().adopt(negation());
  tiers.backend().prepare(std::array{Launch{huge.get(), arguments}});
  CHECK(tiers.counts() == Counts{1, 0, 20});
}

TEST_CASE("equal kernels share code while it lives, and find it on disk afterwards") {
  Tiers tiers(JitChoice::Always);
  auto first = tiers.backend().adopt(negation());
  auto second = tiers.backend().adopt(negation());
  CHECK(negates(tiers, *first, 10));
  CHECK(negates(tiers, *second, 10));
  first.reset();
  CHECK(negates(tiers, *second, 10));
  CHECK(tiers.counts() == Counts{1, 0, 0});
  second.reset();
  CHECK(negates(tiers, *tiers.backend().adopt(negation()), 10));
  CHECK(tiers.counts() == Counts{1, 1, 0});
}

TEST_CASE("a forked child can compile") {
  Tiers tiers(JitChoice::Always);
  RandomKernel random(KernelShape::Map, 1);
  tiers.run(*tiers.backend().adopt(random.kernel), random.arguments);
  CHECK(holds_in_child([&] { return negates(tiers, *tiers.backend().adopt(negation()), 300'000); }));
}

TEST_CASE("invalid IR is an error, and the compiler goes on working") {
  const jit::LlvmCompiler compiler(DiskCache(""), [](Op op, DType type) { return cpu::host_loops().math(op, type); });
  const auto compile = [&](const std::string& body) {
    const std::string source = "define void @kernel(ptr %out, i64 %begin, i64 %end) {\n" + body + "\nret void\n}";
    return compiler.compile(std::array{source}, run_parallel).code[0];
  };
  CHECK_THROWS_AS(compile("nonsense"), Error);
  CHECK_THROWS_AS(compile("%a = add i64 %b, 1\n%b = add i64 %a, 1"), Error);
  std::int64_t word = 0;
  compile("store i64 %end, ptr %out")->entry()(&word, 0, 42);
  CHECK(word == 42);
}
