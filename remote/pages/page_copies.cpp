#include "remote/pages/page_copies.h"

#include <algorithm>
#include <chrono>
#include <random>
#include <thread>

#include "base/bytes/digest.h"
#include "base/errors/error.h"
#include "base/log/log.h"
#include "base/system/file.h"
#include "base/text/posix_path.h"
#include "base/text/text.h"
#include "remote/store/attributes.h"
#include "remote/store/upload.h"

namespace truewheel {
namespace {

/// Holds the SHA-256 of a page that we wrote.
constexpr const char* own_page_header = "x-amz-meta-truewheel-page";
/// No project can have this name.
constexpr const char* kept_pages_folder = "_replaced/";
/// A cache may keep the page, but must ask whether it has changed.
constexpr const char* usual_cache_control = "no-cache";
/// Each lost round is one that another writer won, so this is reached only among very many.
constexpr unsigned most_page_rounds = 100;

std::string header_of_copy(const PageCopy& copy, const std::string& name) {
  return copy.stored && copy.stored->object.headers.contains(name) ? copy.stored->object.headers.at(name) : "";
}

PageCopy read_page_copy(const StoredIndex& index, const std::string& key) {
  PageCopy copy{key, read_object(index.store(), key)};
  copy.is_ours = copy.stored && header_of_copy(copy, own_page_header) == to_hex(sha256(copy.stored->text));
  return copy;
}

/// Writes the copies of one page, from what was read of them.
class PageWriter {
 public:
  PageWriter(const StoredIndex& index, const PageCopies& copies, const NewPage& page, WrittenLines& lines)
      : index_(index), copies_(copies), page_(page), lines_(lines) {}

  /// False when another writer came between.
  bool write_all() {
    keep_if_theirs(copies_.json);
    for (const PageCopy& copy : copies_.html) keep_if_theirs(copy);
    const std::optional<std::string> lock =
        write(copies_.json, page_.texts.json, "application/vnd.pypi.simple.v1+json");
    if (!lock) return false;
    const size_t lines_before = lines_.size();
    for (const PageCopy& copy : copies_.html) {
      if (copy.key.ends_with('/') && index_.refuses_folder_keys) continue;
      if (!write(copy, page_.texts.html, "text/html; charset=utf-8")) return false;
    }
    if (lines_.size() == lines_before || index_.options.dry_run) return true;
    const std::optional<StoredObject> now = find_object(index_.store(), copies_.json.key);
    return now && now->etag == *lock;
  }

 private:
  void keep_if_theirs(const PageCopy& copy) {
    if (!copy.is_theirs()) return;
    const IndexLayout& layout = index_.layout;
    const std::string path = copy.key.substr(layout.pages_prefix.size());
    const std::string folder = path.substr(0, path.rfind('/') + 1);
    const bool is_json = path.ends_with(".json");
    const std::string hash = to_hex(sha256(copy.stored->text));
    const std::string kept_pages = layout.pages_prefix + kept_pages_folder;
    const std::string key = kept_pages + folder + hash.substr(0, 16) + (is_json ? ".json" : ".html");
    const std::string line = written_line(index_, key, false);
    if (contains(lines_, line) || find_object(index_.store(), key)) return;
    if (!index_.options.dry_run) {
      const MemorySource bytes(copy.stored->text);
      const Fields type{{"content-type", is_json ? "application/json" : "text/html"}};
      upload_object(index_.store(), {.object = key, .bytes = bytes, .sha256 = hash, .attributes = type}, max_text_size);
    }
    lines_.push_back(line);
    const char* verb = index_.options.dry_run ? "would replace" : "replaces";
    if (folder.empty()) {
      log_warning("the list of projects {} {}, which truewheel did not write, with a copy as {}", verb,
                  layout.url_of(copy.key), layout.url_of(key));
    } else if (!index_.told_of_kept_pages.exchange(true)) {
      log_warning("this {} pages that truewheel did not write, such as {}, with a copy of each in {}", verb,
                  layout.url_of(copy.key), layout.url_of(kept_pages));
    }
  }

  /// The copy whose settings a new one takes; null when the whole page is new.
  const PageCopy* model_for(const PageCopy& copy) const {
    if (copy.has_text()) return &copy;
    const auto other = std::ranges::find_if(copies_.html, &PageCopy::has_text);
    if (other != copies_.html.end()) return &*other;
    return copies_.json.has_text() ? &copies_.json : nullptr;
  }

  std::string cache_control_for(const PageCopy& copy) const {
    const PageCopy* model = model_for(copy);
    const std::string kept = model != nullptr ? header_of_copy(*model, "cache-control") : "";
    return index_.options.cache_control.value_or(kept.empty() ? usual_cache_control : kept);
  }

  Fields attributes_for(const PageCopy& copy) const {
    if (copy.has_text()) return attributes_to_keep(index_.store(), copy.key);
    const PageCopy* model = model_for(copy);
    const std::string& key = model != nullptr ? model->key : page_.acl_model;
    return key.empty() ? Fields() : acl_like(index_.store(), key);
  }

  void set_chosen_acl(const PageCopy& copy) {
    if (index_.lacks_acls) return;
    const AclChange change = apply_acl(index_.store(), copy.key, index_.options.dry_run);
    if (change == AclChange::made) {
      lines_.push_back(fmt::format("{} the ACL of {}\n", index_.options.dry_run ? "would set" : "set",
                                   index_.layout.url_of(copy.key)));
    } else if (change == AclChange::unsupported && !index_.lacks_acls.exchange(true)) {
      log_warning("store {} does not implement ACLs, so its pages were not made {}", index_.store().name,
                  index_.store().acl);
    }
  }

  /// Returns the ETag that the copy then has, or nothing if it is no longer as it was read.
  std::optional<std::string> write(const PageCopy& copy, const std::string& text, const std::string& type) {
    std::string etag = copy.stored ? copy.stored->object.etag : "";
    const std::string cache_control = cache_control_for(copy);
    if (copy.is_ours && copy.stored->text == text && header_of_copy(copy, "content-type") == type &&
        header_of_copy(copy, "cache-control") == cache_control) {
      set_chosen_acl(copy);
      return etag;
    }
    if (!index_.options.dry_run) {
      const MemorySource bytes(text);
      Upload upload{
          .object = copy.key, .bytes = bytes, .sha256 = to_hex(sha256(text)), .attributes = attributes_for(copy)};
      upload.attributes["content-type"] = type;
      upload.attributes["cache-control"] = cache_control;
      upload.attributes[own_page_header] = upload.sha256;
      const Swap swap = swap_object(index_.store(), upload, etag);
      if (swap.outcome == Swap::outdated) return std::nullopt;
      etag = swap.etag;
      if (swap.outcome == Swap::name_refused) {
        warn_of_folder_keys();
        return etag;
      }
    }
    lines_.push_back(written_line(index_, copy.key, copy.stored.has_value()));
    return etag;
  }

  void warn_of_folder_keys() const {
    if (index_.refuses_folder_keys.exchange(true)) return;
    log_warning("store {} takes no key that ends in `/`; installers need a server that answers with `index.html`",
                index_.store().name);
  }

  const StoredIndex& index_;
  const PageCopies& copies_;
  const NewPage& page_;
  WrittenLines& lines_;
};

/// For a random time, so that writers who collided do not do so again.
void give_way_to_other_writers(unsigned round) {
  std::random_device chance;
  const unsigned most_ms = 25U << std::min(round, 6U);
  std::this_thread::sleep_for(std::chrono::milliseconds(std::uniform_int_distribution<unsigned>(0, most_ms)(chance)));
}

}  // namespace

std::string PageCopy::version() const {
  return fmt::format("{} {} {}", base_name(key), stored->object.etag, header_of_copy(*this, "last-modified"));
}

PageCopies read_page_copies(const StoredIndex& index, const std::string& folder) {
  PageCopies copies;
  // The top of a bucket has no key of its own.
  if (!folder.empty()) copies.html.push_back(read_page_copy(index, folder));
  copies.html.push_back(read_page_copy(index, folder + "index.html"));
  copies.json = read_page_copy(index, folder + "index.json");
  return copies;
}

void fail_with_unusable_page(const StoredIndex& index, const PageCopy& copy, const Error& cause) {
  fail("{}: {}; mend, move or delete it, or give the pages another folder with `--pages-folder`",
       index.layout.url_of(copy.key), cause.what());
}

void update_page(const StoredIndex& index, const std::string& folder, WrittenLines& lines,
                 const std::function<std::optional<NewPage>(const PageCopies&)>& renew) {
  for (unsigned round = 1; round <= most_page_rounds; ++round) {
    const PageCopies copies = read_page_copies(index, folder);
    const std::optional<NewPage> page = renew(copies);
    if (!page || PageWriter(index, copies, *page, lines).write_all()) return;
    log_debug("another writer changed {}; reading it again", index.layout.url_of(folder));
    give_way_to_other_writers(round);
  }
  fail("store {}: other writers keep changing {}; run this again later", index.store().name,
       index.layout.url_of(folder));
}

}  // namespace truewheel
