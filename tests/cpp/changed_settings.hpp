// Lets a test change the settings, and puts them back.
#pragma once

#include "engine/settings.hpp"

namespace fumo::test {

class ChangedSettings {
 public:
  ChangedSettings() = default;
  ~ChangedSettings() { settings() = saved_; }
  ChangedSettings(const ChangedSettings&) = delete;
  ChangedSettings& operator=(const ChangedSettings&) = delete;

 private:
  Settings saved_ = settings();
};

}  // namespace fumo::test
