// Any bytes in the place of a cache entry are a miss, and any code that was stored comes back.
#include <xxhash.h>

#include <fstream>

#include "engine/error.hpp"
#include "engine/settings.hpp"
#include "kernel_cache/disk_cache.hpp"

namespace {

std::string digest(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {reinterpret_cast<const char*>(&hash), sizeof hash};
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using fumo::check;
  static const std::string folder = fumo::settings().cache_dir;
  const fumo::DiskCache cache(folder);
  const std::string bytes(data, size);
  cache.store("key", bytes, bytes);
  check(cache.load("key") == bytes, "stored code comes back");

  const std::string path = folder + '/' + cache.entries().at(0).name;
  const auto load_with = [&](const std::string& entry) {
    std::ofstream(path, std::ios::binary) << entry;
    return cache.load("key");
  };
  const std::string keyed = digest("key") + bytes;
  check(!load_with(bytes) && !load_with(keyed), "an entry with no checksum is a miss");
  // A fuzzer cannot guess a checksum.
  const auto code = load_with(keyed + digest(keyed));
  check(!code || bytes.starts_with(*code + '\n'), "an entry's code ends with its last line");
  return 0;
}
