// What a store's reply says went wrong, whether that may pass, and what the user can do about it.
// https://docs.aws.amazon.com/AmazonS3/latest/API/ErrorResponses.html
#pragma once

#include <string>

#include "remote/store/store.h"

namespace truewheel {

/// The code for a conditional write that met another write to the same object.
inline constexpr const char* write_conflict_code = "ConditionalRequestConflict";

/// The text of a child of the root element; empty when there is none.
std::string xml_field(const std::string& xml, const char* root, const char* child);

/// The code of an `<Error>` document, which can come with any status; empty for another reply.
std::string error_code_of(const HttpReply& reply);

/// Why to send the same request again, whatever the status says; empty when there is no such reason.
std::string passing_fault_of(const std::string& method, const HttpReply& reply);

/// The same for a success that should bring the bytes of an object.
std::string fault_in_object(const HttpReply& reply);

/// Whether a conditional request failed because the object is no longer as it was seen.
bool met_a_change(const HttpReply& reply);

/// The status and the store's own explanation, less any credentials that it repeats, then advice on a new line.
std::string explain_reply(const Store& store, const HttpReply& reply);

/// How to fill the store's variables from the other places where AWS keeps credentials.
std::string how_to_export_credentials(const Store& store);

}  // namespace truewheel
