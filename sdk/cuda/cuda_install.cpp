#include "sdk/cuda/cuda_install.h"

#include <fmt/core.h>

#include "base/text/text.h"

namespace truewheel {

const CudaFile* CudaInstall::file(const std::string& name) const {
  const auto found = files.find(name);
  return found == files.end() ? nullptr : &found->second;
}

const CudaFile* CudaInstall::header(std::string_view name) const {
  const CudaFile* found = file(fmt::format("include/{}", name));
  return found != nullptr ? found : file(fmt::format("include/cccl/{}", name));
}

const CudaFile* CudaInstall::shared_library(std::string_view name) const {
  const std::string start = fmt::format("lib/lib{}.so", name);
  const auto found = files.lower_bound(start);
  return found != files.end() && unversioned_name(found->first) == start ? &found->second : nullptr;
}

bool CudaInstall::has(const CudaComponent& component) const {
  return (component.header.empty() || header(component.header) != nullptr) &&
         (component.file.empty() || file(std::string(component.file)) != nullptr) &&
         (component.library.empty() || shared_library(component.library) != nullptr);
}

std::vector<std::string> CudaInstall::sites() const {
  std::vector<std::string> folders;
  for (const Distribution& distribution : distributions) add_unique(folders, distribution.site);
  return folders;
}

}  // namespace truewheel
