"""`check --pypi` foresees a refusal exactly when twine, `packaging` or PyPI's own rules give one."""

import json
import random
import re
from pathlib import Path

import pytest
from support import cache
from support.odd_wheels import CODE, INFO, MARK, METADATA, NOT_UTF8, WITH_BYTECODE, errors_of_each, odd_wheel
from support.tool import REPO, run

JUDGES = ("twine==7.0.0", "packaging==26.4", "email-validator==2.4.0", "trove-classifiers==2026.9.21.13")
FORMATS = ["1.0", "1.1", "1.2", "2.1", "2.2", "2.3", "2.4", "2.5", "2.6"]
LICENCE_FILES = [(f"{INFO}/licenses/{name}", "text") for name in ("LICENSE", "docs/A B.txt", "a..b", "C:x", "a*")]

# For each field, a sound value and then others.
# fmt: off
VALUES = {
    "Platform": ["any"], "Supported-Platform": ["any"], "Keywords": ["a, b"], "Author": ["Zoë", NOT_UTF8],
    "Maintainer": ["A"], "License": ["Two\n        lines"], "Requires": ["a (>1"], "Provides": ["a"],
    "Obsoletes": ["a"], "Requires-External": ["C"], "Description": ["Text", "Text\n\nA body", "Text\n", "Text\njunk"],
    "Summary": ["Text", "", "é" * 512, "a" * 513, "Two\n lines", "a\fb", "a\u2028b", "a\x85b", "a\tb"],
    "Description-Content-Type": [
        "text/markdown", "", "UNKNOWN", "text/html", "markdown", "TEXT/X-RST", "text/plain;", "text/plain ; a = b",
        "text/markdown; charset=UTF-8; variant=GFM", 'text/markdown; variant="CommonMark"', "text/plain x",
        "text/markdown; variant=gfm", "text/x-rst; variant=x", "text/plain; charset=ascii", "text/plain; CHARSET=utf8",
        "text/plain; charset", "text/plain; charset=", "text/plain; a=b; a=c", "text/plain (note)", "text/plain;; a=b",
        "text/plain; a=b (note)", "text/plain;\n a=b", "text/markdown, charset=UTF-8",
    ],
    "Dynamic": [
        "Summary", "", "license-file", "import-name", "Version", "name", "metadata-version", "readme", "summary ",
    ],
    "Provides-Extra": ["a", "", "A_b.c", "a b", "-a", "a_", "é", "a "],
    "Requires-Python": [
        ">=3.9", "", "3.9", ">=3.6.*", ">=3,", ">=3,,<4", ">=3,\n <4", "~=3", "~=3.9", "!=3.0.*", "!=3.0*", "==3. *",
        "==3 .*", ">=3 <4", "===any", "===a b", ">=3+x", "UNKNOWN", "> = 3",
    ],
    "Requires-Dist": [
        "a[b,c] (>=1,!=2.*); extra == 'x'", "", "a_", "a-", "a[b_]", "a[b,]", "a()", "a(>=1", "a===x", "a>=1,", "a,>=1",
        "a>=1.*", "a>=1\n ,<2", "a @ https://example.org/a", 'a; os_name=="a@b"', "a;", 'a; "a"=="b"', "a; extras=='x'",
        "a; os_name=x", 'a; os_name=="x"and(extra=="y")', 'a; os_name notin "x"', 'a; os_name not in"x"',
        'a; os_name=="x")', 'a; ' + "(" * 200 + 'extra=="x"' + ")" * 200, 'a; ' + "(" * 201 + 'extra=="x"' + ")" * 201,
    ],
    "Provides-Dist": ["a (==1)", "a (1.0)", "a @ https://example.org/a"],
    "Obsoletes-Dist": ["a", "a b"],
    "License-Expression": [
        "MIT", "", "mit or apache-2.0", "BSD", "Apache 2.0", "MIT/Apache-2.0", "GPL-2.0+", "GPL-2.0++", "MIT AND",
        "(MIT", "MIT)", "()", "MIT Zlib", "(MIT OR(Zlib))AND\n ISC", "Apache-2.0 WITH LLVM-exception", "MIT WITH Zlib",
        "LLVM-exception", "(MIT) WITH LLVM-exception", "MIT WITH LLVM-exception WITH LLVM-exception", "LicenseRef-",
        "licenseref-Own.1", "LicenseRef-a_b", "LicenseRef-a+", "MIT\nLicense: MIT", "MIT\nLicense: ",
        "MIT\nLicense: UNKNOWN",
    ],
    "License-File": [
        "LICENSE", "", "docs/A B.txt", "absent", "./LICENSE", "/LICENSE", "docs\\A B.txt", "a..b", "C:x", "a*",
    ],
    "Project-URL": [
        "Home, https://example.org", "é" * 32 + ", http://example.org", "a" * 33 + ", http://example.org", "Home",
        "https://example.org", ", https://example.org", "Home,", "Home, example.org", "Mail, mailto:a@example.org",
        "A, https://example.org/a,b\nProject-URL: a, https://example.org",
    ],
    "Home-page": [
        "https://example.org", "", "UNKNOWN", "none", "example.org", "ftp://example.org", "HTTP://Example.org/a b?c#d",
        "git+https://example.org", "https://exa mple.org", "https://example.org:80/é", "https://example.org:x",
        "https://example.org:65536", "https://a:b@example.org", "https://[::1]:80/", "https://", "https:/example.org",
        "https://example.org ", "https://{name}.example.org", "https://é.example.org", "https://example.org:",
    ],
    "Download-URL": ["https://example.org", "here"],
    "Author-email": [
        "a@example.org", "", "UNKNOWN", "none", "A Name <a.b+c@example.org>", "Zoë <zoë@example.org>", "A <a@example>",
        '"B, A" <a@localhost>', '"B, A" <a@example.org>', "a@example.org, b@example.org", "A <a@b>, B <b@c>", "A <>",
        "a.@example.org", "a..b@example.org", "a@example..org", "a@-example.org", "a@ex_ample.org", "a@example.test",
        "a@example.org.", "a@127.0.0.1", "@example.org", "a@example.org (A Name)", "A. Name <a@example.local>",
    ],
    "Maintainer-email": ["a@example.org", "a@example"],
    "Classifier": [
        "Typing :: Typed", "Private :: Do Not Upload", "Development Status :: 4 - Beta", "Development Status :: Beta",
        "Development Status :: 5 - Stable", "Programming Language::Python", "Typing :: Typed ",
    ],
    "Import-Name": [
        "a.b", "", "\nImport-Name: a", "é", "a ; private", "a;private ", "a; public", "a-b", "1a",
        "a.", "a.class", "match",
    ],
    "Import-Namespace": ["a", "", "a b"],
}
# fmt: on


def judge(*arguments):
    return json.loads(run(cache.environment(*JUDGES) / "bin/python", *arguments, env=WITH_BYTECODE).stdout)


def with_fields(text, form="2.5"):
    return {"metadata": f"{METADATA.replace('2.4', form)}{text}\n", "more": LICENCE_FILES}


def assert_same_verdicts(variants, folder):
    wheels = [odd_wheel(folder / str(number), **arguments) for number, arguments in enumerate(variants)]
    theirs = judge(Path(__file__).with_name("pypi_judge.py"), *wheels)
    ours = [[f["message"] for f in found if f["code"] == "pypi-refusal"] for found in errors_of_each(wheels, "--pypi")]
    differing = [
        (variant.get("metadata", variant), our, their)
        for variant, our, their in zip(variants, ours, theirs, strict=True)
        if bool(our) != bool(their)
    ]
    assert not differing, "\n".join(map(str, differing))
    assert any(theirs) and not all(theirs)


def test_values(tmp_path):
    assert_same_verdicts([with_fields(f"{name}: {value}") for name in VALUES for value in VALUES[name]], tmp_path)


def test_each_field_in_each_format(tmp_path):
    variants = [with_fields(f"{name}: {VALUES[name][0]}", form) for name in VALUES for form in FORMATS]
    assert_same_verdicts(variants, tmp_path)


def test_each_field_twice(tmp_path):
    lines = [f"{name}: {VALUES[name][0]}" for name in VALUES]
    assert_same_verdicts([with_fields(f"{line}\n{line[0].lower()}{line[1:]}") for line in lines], tmp_path)


def test_the_shape_of_metadata(tmp_path):
    texts = [METADATA.replace("2.4", form) for form in ("", "2", "2.0", "2.7", "3.0", "2.4 ", "2.10")]
    texts += [METADATA.replace(line, new) for line in METADATA.splitlines(True) for new in ("", line * 2, line.lower())]
    texts += [METADATA.replace("demo", name) for name in ("", "demo ", "-demo", "Demo")]
    texts += [METADATA.replace("1.0", version) for version in ("", "x", "1.0+cpu", "v1.0 ")]
    texts += [METADATA + end for end in ("Other: x\n", "junk\nOther: x\n", "\nOther: x\n", f"\n{NOT_UTF8}")]
    texts += [MARK + METADATA, METADATA.replace("\n", "\r\n"), METADATA.replace("2.4", "2.1") + "License-File: ../x\n"]
    assert_same_verdicts([{"metadata": text} for text in texts], tmp_path)


def test_entry_points_and_members(tmp_path):
    names = ["a-b.c_d", "é", "clang++", "a b", "a/b", "a:b", "a = demo:main\na", "a = demo:main\nA", "; a", "a\nb"]
    texts = [f"[{group}]\n{name} = demo:main\n" for group in ("console_scripts", "gui_scripts", "x") for name in names]
    texts += ["", "a = b\n", "[x]\n[x]\n", f"{MARK}[x]\n", f"[x]\n# {NOT_UTF8}\n", "[x]\na = b\n  c\n", "[x]\n= b\n"]
    variants = [{"entry_points": text} for text in texts]
    assert_same_verdicts([*variants, {"more": [("demo/__init__.py", CODE)]}], tmp_path)


def test_every_classifier_and_licence_passes(tmp_path):
    code = """import json, trove_classifiers as t; from packaging.licenses import _spdx as s
lists = [[entry["id"] for entry in table.values()] for table in (s.LICENSES, s.EXCEPTIONS)]
print(json.dumps([t.sorted_classifiers, *lists]))"""
    classifiers, licences, exceptions = judge("-c", code)
    for name, theirs in (("licences", licences), ("exceptions", exceptions)):
        assert re.sub("#.*", "", (REPO / f"formats/spdx/{name}.txt").read_text()).split() == theirs
    expression = " OR ".join(licences + [f"MIT WITH {exception}" for exception in exceptions])
    text = "".join(f"Classifier: {classifier}\n" for classifier in classifiers) + f"License-Expression: {expression}"
    assert errors_of_each([odd_wheel(tmp_path, **with_fields(text))], "--pypi") == [[]]


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ("Requires-Dist", """a| |[|]|,|(|)|>=1|==1.*|~=1.0|<|2|.|;| and |or|extra|os_name|==| in |not|"x"|'"""),
        ("Requires-Python", ">=|==|!=|~=|<|3|.9|.*|,| |a1|+x|.post|-|v|1!"),
        ("License-Expression", "MIT|Zlib|+| |(|)| AND | or | WITH |LLVM-exception|LicenseRef-|x"),
    ],
    ids=["requirements", "specifiers", "licences"],
)
def test_values_with_drawn_mistakes(field, words, tmp_path):
    draw = random.Random(field)

    def mistaken():
        value = draw.choice([value for value in VALUES[field] if len(value) < 80 and "\n" not in value])
        start = draw.randint(0, len(value))
        return value[:start] + draw.choice(words.split("|")) + value[start + draw.choice([0, 0, 1, 3]) :]

    assert_same_verdicts([with_fields(f"{field}: {mistaken()}") for _ in range(400)], tmp_path)
