#include "remote/store/object_list.h"

#include <pugixml.hpp>

#include "base/errors/error.h"
#include "base/text/escapes.h"
#include "base/text/text.h"

namespace truewheel {

std::optional<ObjectList> parse_object_list(std::string_view xml) {
  pugi::xml_document document;
  if (!document.load_buffer(xml.data(), xml.size())) return std::nullopt;
  const pugi::xml_node result = document.child("ListBucketResult");
  if (!result) return std::nullopt;
  // XML cannot hold every key, so we ask for them as in a form: a space is `+`, and `+` is `%2B`.
  const bool encoded = std::string_view(result.child_value("EncodingType")) == "url";
  const auto decoded = [&](const char* key) { return encoded ? percent_decode(replace_all(key, "+", " ")) : key; };

  ObjectList list{.bucket = result.child_value("Name")};
  for (const pugi::xml_node object : result.children("Contents")) {
    const std::optional<uint64_t> size = parse_unsigned(object.child_value("Size"));
    const std::string key = decoded(object.child_value("Key"));
    if (key.empty() || !size) fail("the list has an object without a key or a size");
    list.objects.push_back({key, *size, bare_etag(object.child_value("ETag")), object.child_value("LastModified")});
  }
  for (const pugi::xml_node folder : result.children("CommonPrefixes")) {
    list.folders.push_back(decoded(folder.child_value("Prefix")));
  }
  if (result.child("IsTruncated").text().as_bool()) {
    list.next = result.child_value("NextContinuationToken");
    if (list.next.empty()) fail("the list is not whole, and does not say how to ask for the rest");
  }
  return list;
}

std::string bare_etag(std::string_view etag) {
  // A proxy that compresses a reply marks its tag as weak.
  return replace_all(etag.substr(etag.starts_with("W/") ? 2 : 0), "\"", "");
}

}  // namespace truewheel
