// A project's page in a package index, as HTML (PEP 503) or JSON (PEP 691). Pure functions over text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace truewheel {

/// Empty when the page gives none.
struct ListedHash {
  std::string algorithm;
  std::string hex;  // Lower case.

  bool empty() const { return algorithm.empty(); }
  /// "sha256=..."
  std::string text() const { return algorithm + "=" + hex; }
};

struct ListedFile {
  std::string name;  // Safe as a file name.
  std::string url;   // Absolute, without a fragment. It keeps the login of the index's address.
  ListedHash hash;
  std::string requires_python;
  std::optional<std::string> yanked;   // The reason, which may be empty (PEP 592).
  std::optional<ListedHash> metadata;  // Set when `url` plus `.metadata` is served (PEP 658).
  std::optional<uint64_t> size;        // PEP 700, as is the next.
  std::string upload_time;
  std::string href;  // The link as the page has it, without a fragment. Under a `<base>`, it is `url`.

  /// The address to pass on to others: without the login, and with the hash as its fragment.
  std::string link() const;
};

/// `url` is where the page came from. Links that are not to a file over HTTP are left out, as installers do.
std::vector<ListedFile> parse_html_page(std::string_view text, const std::string& url);
/// Fails on JSON that is not a project's page.
std::vector<ListedFile> parse_json_page(std::string_view text, const std::string& url);

/// Whether an HTML page shows that it was cut: it ends inside a tag. HTML lets a page leave out end tags, so those
/// count only where the transfer could not show its own end. Then a page that opens `<html>` or `<body>` must close
/// one, and a page that closes its links must close the last.
bool is_cut_html_page(std::string_view text, bool end_is_certain);
/// Whether it has a field for a password.
bool is_login_page(std::string_view text);

/// A JSON page names each file apart from its address. A bare link or an HTML page cannot.
void require_names_in_links(const std::vector<ListedFile>& files);
std::string html_page(const std::vector<ListedFile>& files);

}  // namespace truewheel
