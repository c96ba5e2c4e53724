// The help's words for the variables that several commands read, and that stand for no flag.
#pragma once

#include "cli/parser/command.h"

namespace truewheel::shared_variable {

inline constexpr Definition library_path{
    "AUDITWHEEL_LD_LIBRARY_PATH, LD_LIBRARY_PATH",
    "Folders to search for libraries before the system's, in that order. `--ldpaths` switches off only the second."};
inline constexpr Definition source_date{
    "SOURCE_DATE_EPOCH", "The time to give every file in a wheel that is written, in seconds since 1970."};
inline constexpr Definition strip_programs{"STRIP, OBJCOPY", "The programs that `--strip` and `--debug-dir` run."};
inline constexpr Definition temporary_folder{"TMPDIR", "The folder for temporary files, in place of `/tmp`."};
inline constexpr Definition active_python{
    "VIRTUAL_ENV, CONDA_PREFIX",
    "The active Python environment, in that order. Without either, it is that of `python3` or `python` on `PATH`."};
inline constexpr Definition proxies{"http_proxy, https_proxy, no_proxy",
                                    "The proxies to use, and the hosts to reach without one. Upper case works too."};
inline constexpr Definition certificates{
    "SSL_CERT_FILE, SSL_CERT_DIR, CURL_CA_BUNDLE, REQUESTS_CA_BUNDLE",
    "The certificate authorities to trust. Of the three files, the first that is set replaces the system's."};
inline constexpr Definition store_keys{
    "AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN",
    "The keys of an S3-compatible store, which must be allowed to list, read and write. Only temporary keys need the "
    "token. For `--store NAME=URL`, put NAME in place of AWS. No profile or instance role is consulted."};
inline constexpr Definition store_region{
    "AWS_REGION, AWS_DEFAULT_REGION",
    "The store's region, in place of `us-east-1`. For `--store NAME=URL`, put NAME in place of AWS."};

}  // namespace truewheel::shared_variable
