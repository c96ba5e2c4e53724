"""What the figures depend on in this machine."""

import os
import platform
import re
from pathlib import Path
from typing import Optional

# OpenSSL hashes for truewheel, Python and the floor alike. This hides x86's SHA extension from it.
WITHOUT_SHA = {"OPENSSL_ia32cap": ":~0x20000000"}


def cpu_field(name: str) -> str:
    found = re.search(rf"(?m)^{name}\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return found[1] if found else ""


def processor() -> str:
    return f"{len(os.sched_getaffinity(0))} cores of {cpu_field('model name') or platform.machine()}"


def why_sha_is_not_used() -> Optional[str]:
    if not {"sha_ni", "sha2"} & {*cpu_field("flags").split(), *cpu_field("Features").split()}:
        return "this host has no SHA instructions"
    return "OPENSSL_ia32cap is set" if "OPENSSL_ia32cap" in os.environ else None


def why_sha_cannot_be_hidden() -> Optional[str]:
    return None if platform.machine() in ("x86_64", "i686") else "SHA instructions can be hidden only on x86"
