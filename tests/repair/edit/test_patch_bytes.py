"""A patch quotes the bytes of its file, so those are not taken for the patch's own line ends or encoding."""

import pytest
from support.tool import truewheel
from support.wheels import make_wheel, only_wheel, read_member


def patch(tmp_path, old, added, encode=lambda text: text, **options):
    (tmp_path / "a.patch").write_bytes(encode(b"--- a/a.py\n+++ b/a.py\n@@ -1 +1,2 @@\n " + old + b"+" + added))
    wheel = make_wheel(tmp_path, {"a.py": old})
    return truewheel("edit", wheel, "-w", tmp_path / "out", "--patch", tmp_path / "a.patch", **options)


@pytest.mark.parametrize(("old", "added"), [(b"a\rb\n", b"c\rd\n"), (b"caf\xe9\n", b"th\xe9\n")])
def test_quoted_bytes_are_kept(tmp_path, old, added):
    patch(tmp_path, old, added)
    assert read_member(only_wheel(tmp_path / "out"), "a.py") == old + added


def test_a_patch_in_another_encoding_than_its_file_is_refused_by_name(tmp_path):
    assert "Latin-1" in patch(tmp_path, b"a\n", b"th\xe9\n", status=1).stderr
    assert "UTF-16" in patch(tmp_path, b"a\n", b"b\n", lambda text: text.decode().encode("utf-16"), status=1).stderr
