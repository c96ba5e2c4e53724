#include "runtime/watch/loader_log.h"

#include <map>
#include <set>

#include "base/text/text.h"
#include "runtime/watch/hex_text.h"

namespace truewheel {
namespace {

std::string without_namespace(std::string_view name) {
  return std::string(name.substr(0, name.rfind(" [")));
}

class LoaderLogReader {
 public:
  void read(std::string_view line) {
    const std::string_view process = trim(take_until(line, ':'));
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    LoadRequest* open = open_request(process);
    if (take_prefix(line, "file=")) {
      read_file_line(process, line, open);
    } else if (take_prefix(line, "opening file=")) {
      read_opening(process, without_namespace(line));
    } else if (line.starts_with("transferring control:")) {
      has_started_ = true;
    } else if (open != nullptr && !open->is_mapped && take_prefix(line, "trying file=")) {
      open->last_tried = line;
    } else if (open != nullptr && line.starts_with("dynamic:")) {
      open->base = hex_after(line, "base: 0x");
      open->size = hex_after(line, "size: 0x");
    }
  }

  std::vector<ProgramRequests> programs;

 private:
  LoadRequest* open_request(std::string_view process) {
    const auto found = open_.find(process);
    return found == open_.end() ? nullptr : &programs.back()[found->second];
  }

  void read_file_line(std::string_view process, std::string_view line, LoadRequest* open) {
    constexpr std::string_view separator = "];  ";
    const size_t end = line.find(separator);
    if (end == std::string_view::npos) return;
    const std::string name = without_namespace(line.substr(0, end));
    std::string_view event = line.substr(end + separator.size());
    if (event == "generating link map" && open != nullptr && open->name == name) {
      open->is_mapped = true;
      known_files_.insert(open->last_tried);
      if (!open->is_need) opened_files_.insert(open->last_tried);
    } else if (event.ends_with("(relocation dependency)")) {
      return;
    } else if (take_prefix(event, "needed by ")) {
      begin(process, {.name = name, .requester = without_namespace(event), .is_need = true});
    } else if (take_prefix(event, "dynamically loaded by ")) {
      begin(process, {.name = name, .requester = without_namespace(event)});
    }
  }

  /// For a library that is loaded already, this line is all that `dlopen` leaves.
  void read_opening(std::string_view process, const std::string& path) {
    if (path.empty() || !known_files_.contains(path) || !opened_files_.insert(path).second) return;
    begin(process, {.name = path.substr(path.rfind('/') + 1), .last_tried = path, .is_mapped = true});
  }

  void begin(std::string_view process, LoadRequest request) {
    // Once a program runs, only a file that was just loaded has needs. Any other is the next program.
    if (programs.empty() || (has_started_ && request.is_need && !known_files_.contains(request.requester))) {
      programs.emplace_back();
      open_.clear();
      known_files_.clear();
      opened_files_.clear();
      has_started_ = false;
    }
    if (has_text(request.name, "/")) request.last_tried = request.name;
    for (std::string_view token : {"$ORIGIN", "${ORIGIN}"}) {
      request.last_tried =
          replace_all(request.last_tried, token, request.requester.substr(0, request.requester.rfind('/')));
    }
    open_[process] = programs.back().size();
    programs.back().push_back(std::move(request));
  }

  std::map<std::string_view, size_t> open_;  // The latest request of each process.
  std::set<std::string> known_files_;
  std::set<std::string> opened_files_;
  bool has_started_ = false;
};

}  // namespace

std::vector<ProgramRequests> parse_loader_log(std::string_view text) {
  LoaderLogReader reader;
  for (const std::string_view line : split_lines(text)) reader.read(line);
  return std::move(reader.programs);
}

}  // namespace truewheel
