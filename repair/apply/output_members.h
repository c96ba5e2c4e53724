// The members of an output wheel, in order, each with what the plan says it is made from.
#pragma once

#include "bundler/plan/plan.h"
#include "repair/apply/member_maker.h"

namespace truewheel {

struct OutputMember {
  std::string name;
  unsigned mode = 0644;
  DosTime time = 0;
  // At most one of these gives the content. With none, the writer makes it: the SBOM and RECORD.
  const ZipEntry* entry = nullptr;
  const std::string* source = nullptr;
  const std::string* text = nullptr;

  ElfEdit edit;
  MadeMember made;
};

/// The input's members keep their order. New ones go before the `.dist-info` that ends the archive, or into it; the
/// SBOM and RECORD come last. Times are `SOURCE_DATE_EPOCH`, or else the input's, its latest for what is new.
std::vector<OutputMember> lay_out_members(const Wheel& wheel, const Plan& plan);

/// The output's `.dist-info`, which the plan may rename.
std::string output_dist_info(const Wheel& wheel, const Plan& plan);

/// Whether the SBOM is made afresh: the plan adds to it, or edits a file whose hash it may hold.
bool rewrites_sbom(const Wheel& wheel, const Plan& plan);

/// RECORD, or a signature of it, which cannot survive a new one.
bool belongs_to_record(const Wheel& wheel, const std::string& member);

}  // namespace truewheel
