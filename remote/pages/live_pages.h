// Keeps a store's pages true while wheels are published to it.
//
// A wheel, its `.metadata` and the page cannot change at once. So the page first stops giving the hashes of a wheel
// that is about to be replaced, and gives the new ones afterwards. Wherever a run is killed, no listed hash is false.
//
// An installer still fails once if it read the page before a replacement and fetches the wheel after it, or if a cache
// holds only one of the two. A build tag avoids both, since it gives the wheel a new name.
#pragma once

#include <map>
#include <set>
#include <string>

#include "remote/pages/project_page.h"

namespace truewheel {

/// The functions take the file name of a wheel, and print a line for each object that they write.
class LivePages {
 public:
  /// Fails on a list of projects that cannot be taken in.
  LivePages(const Store& store, const PageOptions& options);

  /// Where the page finds the wheel, from the store's folder: its name, unless only a subfolder has it.
  /// Only reads, and fails on a page that cannot be taken in.
  std::string object_of(const std::string& wheel);
  /// Does the slow part before anything is sent, and drops the hash of a removed file whose name is to be used again.
  void prepare(const std::string& wheel);
  void withdraw(const std::string& wheel);
  /// Lists the wheel as the store now has it.
  void list(const std::string& wheel);
  /// For a dry run, in which the store does not have the wheel.
  void print_plan(const std::string& wheel) const;
  void warn_of_unhashed() const;

 private:
  ProjectPage& page_of(const std::string& wheel);
  void update_root(const std::string& wheel, WrittenLines& lines);

  StoredIndex index_;
  std::map<std::string, ProjectPage> projects_;
  std::set<std::string> prepared_;
  std::set<std::string> in_root_;
  bool root_links_to_files_ = false;
};

}  // namespace truewheel
