// AWS Signature Version 4, as S3 and its lookalikes use it.
//
// libcurl can sign too, but before 8.x it neither puts the query in canonical form nor signs the hash of a streamed
// upload, and that hash is what makes a store refuse damaged bytes.
// https://docs.aws.amazon.com/AmazonS3/latest/API/sig-v4-header-based-auth.html
#pragma once

#include <ctime>
#include <map>
#include <string>
#include <vector>

namespace truewheel {

struct Credentials {
  std::string access_key;
  std::string secret_key;
  std::string session_token;  // Empty for long-lived keys.
};

using Fields = std::map<std::string, std::string>;

struct RequestToSign {
  std::string method;
  std::string host;
  std::string path;    // Escaped.
  std::string query;   // From `canonical_query`.
  Fields headers;      // Names in lower case.
  std::string sha256;  // Of the body, in hex.
};

std::string canonical_query(const Fields& parameters);

/// Every header to send, as "name: value": those of the request, and those that sign it.
std::vector<std::string> signed_headers(RequestToSign request, const Credentials& credentials,
                                        const std::string& region, std::time_t now);

}  // namespace truewheel
