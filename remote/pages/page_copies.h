// The three objects that hold one page, and how several writers share them.
//
// A bare store has no index documents: it answers `GET /demo/` with the object whose key is `demo/`. A website endpoint
// or a CDN answers with `demo/index.html`. Neither negotiates, so the JSON is `demo/index.json`, for a proxy to choose.
//
// The JSON is the lock. It is read last and written first, each write demands the version that was read, and at the end
// the JSON must still be the same. Whoever loses starts again, so the last to finish leaves all three alike.
//
// A page that we did not write is kept before it is replaced, as `_replaced/demo/<start of its SHA-256>.html`.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/errors/error.h"
#include "remote/pages/project_text.h"
#include "remote/pages/stored_index.h"
#include "remote/store/object_bytes.h"

namespace truewheel {

struct PageCopy {
  std::string key;
  std::optional<ObjectText> stored;
  bool is_ours = false;  // Written by truewheel, and not edited since.

  /// Consoles make an empty object for a folder.
  bool has_text() const { return stored && !stored->text.empty(); }
  bool is_theirs() const { return has_text() && !is_ours; }
  /// Differs after any write.
  std::string version() const;
};

struct PageCopies {
  PageCopy json;
  std::vector<PageCopy> html;

  /// Not so for the list of projects of another index, which may be in a folder of this one.
  bool is_our_project_page() const { return json.is_ours && is_project_record(json.stored->text); }
};

/// `folder` is the key that all three start with.
PageCopies read_page_copies(const StoredIndex& index, const std::string& folder);

/// For a page that `cause` kept us from reading: names it, and what the user can do.
[[noreturn]] void fail_with_unusable_page(const StoredIndex& index, const PageCopy& copy, const Error& cause);

struct NewPage {
  PageTexts texts;
  /// Without `--acl`, a page that is new gets the ACL of this object.
  std::string acl_model;
};

/// Gives the copies to `renew`, and writes those that differ from what it returns. That may happen several times.
void update_page(const StoredIndex& index, const std::string& folder, WrittenLines& lines,
                 const std::function<std::optional<NewPage>(const PageCopies&)>& renew);

}  // namespace truewheel
