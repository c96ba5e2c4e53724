// The members of an output wheel, in order, each with what the plan says it is made from.
#pragma once

#include "bundler/plan/plan.h"
#include "repair/apply/member_maker.h"

namespace truewheel {

struct OutputMember {
  /// The last two are made by the writer, from all the others.
  enum class Kind { from_input, from_file, from_text, sbom, record };

  Kind kind = Kind::from_input;
  std::string name;
  unsigned mode = 0644;
  DosTime time = 0;
  const ZipEntry* entry = nullptr;      // For `from_input`.
  const std::string* source = nullptr;  // For `from_file`.
  const std::string* text = nullptr;    // For `from_text`.
  ElfEdit edit;
  MadeMember made;
};

/// The input's members keep their order. New ones go before the `.dist-info` that ends the archive, or into it; the
/// SBOM and RECORD come last. Times are `SOURCE_DATE_EPOCH`, or else the input's, its latest for what is new.
std::vector<OutputMember> output_members(const Wheel& wheel, const Plan& plan);

/// When the output counts as made, in seconds since 1970: `SOURCE_DATE_EPOCH`, or else the input's latest time.
int64_t output_time(const Wheel& wheel);

/// Whether the SBOM is made afresh: the plan adds to it, or edits a file whose hash it may hold.
bool rewrites_sbom(const Wheel& wheel, const Plan& plan);

}  // namespace truewheel
