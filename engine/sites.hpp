// Which line of the user's program did what. A site is "file:line", or empty if unknown. Hold the lock.
#pragma once

#include <string>
#include <string_view>

namespace fumo {

struct Node;

/// `finder` gives the front end's running line.
void set_site_finder(std::string (*finder)());
/// The text lives as long as the process.
std::string_view current_site();

/// While one of these lives, each new recipe's site is noted.
class SiteTracking {
 public:
  SiteTracking();
  ~SiteTracking();
  SiteTracking(const SiteTracking&) = delete;
  SiteTracking& operator=(const SiteTracking&) = delete;
};

std::string_view site_of(const Node& node);

}  // namespace fumo
