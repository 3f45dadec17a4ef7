#include "pages/markup.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cmath>
#include <sstream>

#include "text/layout.hpp"

namespace refrace {

Element Element::add(const char* tag, std::string_view css_class) {
  Element child(node_.append_child(tag));
  return css_class.empty() ? child : child.set("class", css_class);
}

Element Element::text(std::string_view text) {
  node_.append_child(pugi::node_pcdata).set_value(printable(text).c_str());
  return *this;
}

Element Element::set(const char* attribute, std::string_view value) {
  node_.append_attribute(attribute).set_value(printable(value).c_str());
  return *this;
}

Element Element::set(const char* attribute, double value) {
  return set(attribute, fmt::format("{}", std::round(value * 10) / 10));
}

std::string Markup::print(unsigned format) const {
  std::ostringstream stream;
  document_.save(stream, "  ", format, pugi::encoding_utf8);
  return stream.str();
}

std::string Markup::html() const {
  return print(pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags);
}

std::string Markup::xml() const { return print(pugi::format_indent); }

std::string url_encoded(std::string_view path) {
  std::string url;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain =
        std::isalnum(byte) != 0 || std::string_view("/-_.").find(c) != std::string_view::npos;
    url += is_plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return url;
}

}  // namespace refrace
