"""The wheels that auditwheel tests itself with, from its source distribution, get the tags that it gives them."""

import json
import tarfile

from support.cache import download
from support.repairs import auditwheel
from support.tool import truewheel


def tags_by(tool, wheel):
    report = json.loads(tool("show", "--json", wheel, status=None).stdout or "{}")
    return report.get("overall_tag"), report.get("sym_tag")


def test_each_linux_wheel_gets_auditwheels_tags_or_none(tmp_path):
    with tarfile.open(download("auditwheel==6.8.2", "--no-binary", "auditwheel")) as archive:
        archive.extractall(tmp_path, filter="data")
    wheels = sorted(tmp_path.glob("*/tests/bundled-wheels/**/*linux*.whl"))
    theirs = {wheel.name + wheel.parent.name: tags_by(auditwheel, wheel) for wheel in wheels}
    assert {wheel.name + wheel.parent.name: tags_by(truewheel, wheel) for wheel in wheels} == theirs
    assert sum(tags != (None, None) for tags in theirs.values()) == 20
