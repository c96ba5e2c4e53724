"""Changes one requirement with editwheel, whose command line can only add one or replace them all.

usage: with_editwheel.py WHEEL OUTPUT_FOLDER NAME==VERSION
"""

import re
import sys
from pathlib import Path

from editwheel import WheelEditor


def main(wheel: str, output_folder: str, requirement: str) -> None:
    editor = WheelEditor(wheel)
    pattern = rf"^{re.escape(requirement.split('==')[0])}[^\w;-][^;]*"
    changed = [re.sub(pattern, requirement, old) for old in editor.requires_dist]
    assert changed != editor.requires_dist
    editor.requires_dist = changed
    editor.save(str(Path(output_folder, Path(wheel).name)))


if __name__ == "__main__":
    main(*sys.argv[1:])
