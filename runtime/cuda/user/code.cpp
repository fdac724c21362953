#include "runtime/cuda/user/code.hpp"

#include <format>

#include "engine/settings.hpp"

namespace fumo::cuda {
namespace {

// A kernel must ask before it uses more dynamic shared memory than this.
constexpr unsigned kUsualSharedBytes = 48 << 10;
constexpr int kFirstDriverWithParameterInfo = 12040;

std::optional<std::vector<std::size_t>> parameter_sizes_of(const Driver& driver, CUfunction function) {
  int version = 0;
  driver.require(driver.cuDriverGetVersion(&version), "query the driver (cuDriverGetVersion)");
  if (version < kFirstDriverWithParameterInfo) return std::nullopt;
  const auto query =
      driver.library.function<CUresult (*)(CUfunction, std::size_t, std::size_t*, std::size_t*)>("cuFuncGetParamInfo");
  std::vector<std::size_t> sizes;
  for (std::size_t offset = 0, size = 0;; sizes.push_back(size)) {
    const CUresult result = query(function, sizes.size(), &offset, &size);
    if (result == CUDA_ERROR_INVALID_VALUE) return sizes;
    driver.require(result, "query a kernel's parameters (cuFuncGetParamInfo)", Library::Driver);
  }
}

}  // namespace

UserModule::UserModule(Device& device, From from, const std::string& text) : device_(device) {
  const auto& driver = device.context().enter();
  blocking([&] {
    if (from == From::File) {
      const auto action = std::format("load the module {} (cuModuleLoad)", text);
      driver.require(driver.cuModuleLoad(&handle_, text.c_str()), action.c_str(), Library::Driver);
    } else {
      driver.require(driver.cuModuleLoadData(&handle_, text.c_str()), "load a module (cuModuleLoadData)",
                     Library::Driver);
    }
  });
}

UserModule::~UserModule() {
  const auto* driver = device_.context().try_enter();
  if (driver == nullptr) return;
  blocking([&] {
    driver->cuCtxSynchronize();
    driver->cuModuleUnload(handle_);
  });
}

CUfunction UserModule::function(const std::string& name) const {
  const auto& driver = device_.context().enter();
  CUfunction found = nullptr;
  const auto action = std::format("find the kernel {} (cuModuleGetFunction)", name);
  driver.require(driver.cuModuleGetFunction(&found, handle_, name.c_str()), action.c_str(), Library::Driver);
  return found;
}

std::string UserModule::read_global(const std::string& name) const {
  const auto& driver = device_.context().enter();
  CUdeviceptr address = 0;
  std::size_t size = 0;
  const auto action = std::format("find the variable {} (cuModuleGetGlobal)", name);
  driver.require(driver.cuModuleGetGlobal(&address, &size, handle_, name.c_str()), action.c_str(), Library::Driver);
  synchronize_all_streams(device_.context());
  std::string bytes(size, '\0');
  device_.memory().download(bytes.data(), reinterpret_cast<const void*>(address), size);
  return bytes;
}

UserFunction::UserFunction(const UserModule& module, const std::string& name)
    : device_(module.device()),
      handle_(module.function(name)),
      action_(std::format("launch {} (cuLaunchKernel)", name)),
      parameter_sizes_(parameter_sizes_of(device_.context().enter(), handle_)) {}

void UserFunction::check_arguments(std::span<const UserArgument> arguments) const {
  if (!parameter_sizes_) return;
  const auto& sizes = *parameter_sizes_;
  if (arguments.size() != sizes.size()) {
    fail(ErrorKind::Argument, std::format("the kernel takes {} arguments, not {}", sizes.size(), arguments.size()));
  }
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    const auto* bytes = std::get_if<std::string>(&arguments[i]);
    const std::size_t size = bytes != nullptr ? bytes->size() : sizeof(void*);
    if (size == sizes[i]) continue;
    fail(ErrorKind::Argument, std::format("argument {} is {} bytes where the kernel takes {}", i, size, sizes[i]));
  }
}

void UserFunction::launch(const LaunchShape& shape, const Stream& stream,
                          std::span<const UserArgument> arguments) const {
  stream.require_same_device(device_.context(), "kernel");
  check_arguments(arguments);
  std::vector<Loan> loans;
  for (const auto& argument : arguments) {
    if (const auto* loan = std::get_if<Loan>(&argument)) loans.push_back(*loan);
  }
  stream.submit(loans, [&](const Driver& driver, CUstream handle, std::span<char* const> addresses) {
    std::vector<const void*> parameters;
    char* const* next_array = addresses.data();
    for (const auto& argument : arguments) {
      const auto* bytes = std::get_if<std::string>(&argument);
      parameters.push_back(bytes != nullptr ? static_cast<const void*>(bytes->data()) : next_array++);
    }
    if (shape.shared_bytes > kUsualSharedBytes) {
      driver.require(driver.cuFuncSetAttribute(handle_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                               static_cast<int>(shape.shared_bytes)),
                     "give a kernel that much shared memory (cuFuncSetAttribute)", Library::Driver);
    }
    const auto& [grid, block, shared_bytes] = shape;
    driver.require(driver.cuLaunchKernel(handle_, grid[0], grid[1], grid[2], block[0], block[1], block[2], shared_bytes,
                                         handle, const_cast<void**>(parameters.data()), nullptr),
                   action_.c_str(), Library::Driver);
    ++counters.launches;
  });
}

Linker::Linker(const Context& context) : context_(context) {
  require(context.enter().cuLinkCreate(options_.size(), options_.data(), values_.data(), &handle_),
          "start linking (cuLinkCreate)");
}

Linker::~Linker() {
  if (const auto* driver = context_.try_enter()) driver->cuLinkDestroy(handle_);
}

void Linker::require(CUresult result, const char* action) {
  try {
    started_driver().require(result, action, Library::Driver);
  } catch (const Error& error) {
    if (log_[0] == '\0') throw;
    fail(error.kind(), Library::Driver, std::format("{}\n{}", error.what(), log_.data()));
  }
}

void Linker::add_data(CUjitInputType type, std::string data, const std::string& name) {
  const auto& driver = context_.enter();
  // PTX must end with a NUL.
  const std::size_t size = data.size() + (type == CU_JIT_INPUT_PTX ? 1 : 0);
  blocking([&] {
    require(driver.cuLinkAddData(handle_, type, data.data(), size, name.c_str(), 0, nullptr, nullptr),
            "link this code (cuLinkAddData)");
  });
}

void Linker::add_file(CUjitInputType type, const std::string& path) {
  const auto& driver = context_.enter();
  const auto action = std::format("link {} (cuLinkAddFile)", path);
  blocking([&] { require(driver.cuLinkAddFile(handle_, type, path.c_str(), 0, nullptr, nullptr), action.c_str()); });
}

std::string Linker::complete() {
  const auto& driver = context_.enter();
  void* cubin = nullptr;
  std::size_t size = 0;
  blocking([&] { require(driver.cuLinkComplete(handle_, &cubin, &size), "finish linking (cuLinkComplete)"); });
  return {static_cast<const char*>(cubin), size};
}

}  // namespace fumo::cuda
