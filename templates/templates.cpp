#include "templates/templates.hpp"

#include <initializer_list>

#include "engine/error.hpp"

namespace fumo {
namespace {

struct Template {
  std::string_view name;
  std::string_view text;
};

const std::initializer_list<Template> kTemplates{
#include "template_table.inc"
};

}  // namespace

std::string_view template_text(std::string_view file_name) {
  for (const auto& [name, text] : kTemplates) {
    if (name == file_name) return text;
  }
  fail(ErrorKind::Internal, "there is no template named " + std::string(file_name));
}

}  // namespace fumo
