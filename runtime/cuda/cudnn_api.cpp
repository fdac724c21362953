#include "runtime/cuda/cudnn_api.hpp"

#include <array>
#include <format>

#include "engine/error.hpp"

namespace fumo::cuda::cudnn {
namespace {

Api load_cudnn() {
  try {
    return {{{"libcudnn.so.9", FUMO_CUDA_LIBRARY_DIR "/libcudnn.so.9", "/usr/local/cuda/lib64/libcudnn.so.9"},
             "install cuDNN 9, or add it to LD_LIBRARY_PATH"}};
  } catch (const Error& error) {
    fail(ErrorKind::Backend, Library::Cudnn, std::format("cuDNN is not available: {}", error.what()));
  }
}

}  // namespace

const Api& api() {
  // Never destroyed, as descriptors may outlive it.
  static const Api& loaded = *new Api(load_cudnn());
  return loaded;
}

std::string Api::cause(Status status) const {
  std::array<char, 1024> detail{};
  cudnnGetLastErrorString(detail.data(), detail.size() - 1);
  return std::format("{} (error={}){}{}", cudnnGetErrorString(status), static_cast<int>(status),
                     detail[0] == '\0' ? "" : ": ", detail.data());
}

void Api::report(Status status, const char* call) const {
  fail(status == Status::OutOfDeviceMemory ? ErrorKind::Memory : ErrorKind::Backend, Library::Cudnn,
       std::format("{} failed: {}", call, cause(status)));
}

Descriptor::Descriptor(Kind kind) : kind_(kind) {
  api().require(api().cudnnBackendCreateDescriptor(kind, &handle_), "cudnnBackendCreateDescriptor");
}

// NOLINTNEXTLINE(bugprone-exception-escape): a handle shows that the library has loaded
Descriptor::~Descriptor() {
  if (handle_ != nullptr) api().cudnnBackendDestroyDescriptor(handle_);
}

void Descriptor::require(Status status, const char* call, Attribute name) const {
  if (status != Status::Success) api().report(status, std::format("{} {}", call, static_cast<int>(name)).c_str());
}

void Descriptor::set_all(Attribute name, Type type, std::int64_t count, const void* values) {
  require(api().cudnnBackendSetAttribute(handle_, name, type, count, values), "cudnnBackendSetAttribute", name);
}

void Descriptor::finalize() {
  if (const Status status = try_to_finalize(); status != Status::Success) {
    api().report(status, std::format("cudnnBackendFinalize of descriptor type {}", static_cast<int>(kind_)).c_str());
  }
}

std::int64_t Descriptor::get_all(Attribute name, Type type, std::int64_t room, void* values) const {
  std::int64_t count = 0;
  require(api().cudnnBackendGetAttribute(handle_, name, type, room, &count, values), "cudnnBackendGetAttribute", name);
  return count;
}

std::int64_t Descriptor::integer(Attribute name) const {
  std::int64_t value = 0;
  get_all(name, Type::Int64, 1, &value);
  return value;
}

std::vector<Descriptor> Descriptor::descriptors(Attribute name, Kind kind, std::int64_t count) const {
  // cuDNN fills in descriptors that the caller has made.
  std::vector<Descriptor> found;
  if (count == 0) return found;
  std::vector<void*> handles(count);
  for (void*& handle : handles) handle = found.emplace_back(kind).handle_;
  const std::int64_t given = get_all(name, Type::Descriptor, count, handles.data());
  while (std::ssize(found) > given) found.pop_back();
  return found;
}

}  // namespace fumo::cuda::cudnn
