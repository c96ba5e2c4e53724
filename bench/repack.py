"""Edits a wheel as release scripts do today: unpack and repack with auditwheel's InWheelCtx.

usage: repack.py WHEEL OUTPUT_FOLDER inject LIBRARY NAME_IN_WHEEL...
       repack.py WHEEL OUTPUT_FOLDER edit NAME==VERSION
"""

import re
import shutil
import sys
from pathlib import Path

from auditwheel import wheeltools


def main(wheel: str, output_folder: str, action: str, subject: str, *names: str) -> None:
    output = Path(output_folder, Path(wheel).name).resolve()  # The context changes the current folder.
    output.parent.mkdir(exist_ok=True)
    with wheeltools.InWheelCtx(Path(wheel)) as context:
        context.out_wheel = output
        if action == "inject":
            for name in names:
                shutil.copy(subject, name)
        else:
            (metadata,) = Path().glob("*.dist-info/METADATA")
            pattern = rf"(?m)^Requires-Dist: {re.escape(subject.split('==')[0])}[^\w;\n-][^;\n]*"
            text, count = re.subn(pattern, f"Requires-Dist: {subject}", metadata.read_text(encoding="utf-8"))
            assert count == 1
            metadata.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
