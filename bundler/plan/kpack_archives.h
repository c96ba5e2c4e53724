// A ROCm library whose kernels were moved to archives brings those with it. See formats/gpu/kpack.h.
//
// They go where its search path leads from its new folder, if that is inside its own package:
//
//   torch/lib/librocblas.so.5   ../.kpack/blas_lib_@GFXARCH@.kpack   torch/.kpack/blas_lib_gfx942.kpack
//
// From `demo.libs` the same path leads to the top of site-packages, where two wheels would overwrite each other's
// archives. The path is then changed for one of the same length, so that nothing moves in the file:
//
//   demo.libs/librocblas-1f2e3d4c.so.5   .//.kpack/blas_lib_@GFXARCH@.kpack   demo.libs/.kpack/blas_lib_gfx942.kpack
//
// A deeper folder for the library would need no edit, but it would part rocBLAS from the data that it seeks beside it.
//
// An archive is copied whole, with the kernels of any other library that shares it. A library that the wheel already
// holds brings none, so it is the original wheel that must be repaired.
#pragma once

#include "bundler/machine/sysroot.h"
#include "bundler/manifest/manifest.h"
#include "bundler/plan/source_files.h"

namespace truewheel {

struct KpackRules {
  const Manifest& manifest;
  const Sysroot& sysroot;
  bool may_edit = true;
};

/// Adds the archives of each library that the plan adds: those for the promised GPUs, or all when it promises none of
/// AMD's.
void plan_kpack_archives(const WheelContents& wheel, const MemberAccess& access, const KpackRules& rules,
                         SourceFiles& sources, Plan& plan, Problems& problems);

}  // namespace truewheel
