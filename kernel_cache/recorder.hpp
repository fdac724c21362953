// Writes the flush graphs of this process to a manifest.
#pragma once

#include <string>

namespace fumo {

/// It goes on until the process ends. Throws an argument error if the file will not do. Hold the lock.
void start_recording(const std::string& path);

}  // namespace fumo
