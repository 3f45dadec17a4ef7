// A tree of HTML, SVG or XML. It is the renderers' only way to write any, and takes text only as
// text.
#pragma once

#include <pugixml.hpp>
#include <string>
#include <string_view>

namespace refrace {

// Refers to a part of a Markup, as a pointer would.
class Element {
 public:
  explicit Element(pugi::xml_node node) : node_(node) {}

  // Returns the new last child. In HTML, `tag` must be one that has an end tag.
  Element add(const char* tag, std::string_view css_class = {});
  // These return the same element.
  Element text(std::string_view text);
  Element set(const char* attribute, std::string_view value);
  Element set(const char* attribute, double value);

 private:
  pugi::xml_node node_;
};

class Markup {
 public:
  Element root() { return Element(document_); }
  std::string html() const;
  std::string xml() const;

 private:
  std::string print(unsigned format) const;

  pugi::xml_document document_;
};

// A path of any bytes, for a URL.
std::string url_encoded(std::string_view path);

}  // namespace refrace
