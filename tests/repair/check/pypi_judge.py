"""usage: pypi_judge.py WHEEL...

Prints, as JSON, why each upload would be refused, or null. twine judges first. What it would send is then judged with
the libraries that PyPI uses, under the limits that PyPI's source (https://github.com/pypi/warehouse) gives them.
"""

import configparser
import email.utils
import json
import re
import sys
import zipfile

import rfc3986
from email_validator import validate_email
from packaging.requirements import Requirement
from packaging.version import Version
from trove_classifiers import classifiers
from twine.package import PackageFile


def judge_url(url):
    rules = rfc3986.validators.Validator().allow_schemes("http", "https").require_presence_of("scheme")
    rules.check_validity_of("scheme", "host", "port", "path", "query").validate(rfc3986.uri_reference(url).normalize())


def judge_fields(sent):
    fields = {name: value for name, value in sent.items() if value not in ("", "UNKNOWN", [""], ["UNKNOWN"])}
    assert not Version(fields["version"]).local, "local version"
    assert len(fields.get("summary", "")) <= 512, "long summary"
    assert not {"license", "license_expression"} <= set(fields), "two licence fields"
    assert set(fields.get("classifiers", [])) <= classifiers, "classifier"
    for name in {"author_email", "maintainer_email"} & set(fields):
        # The parser of PyPI's Python finds no address in a list.
        (_, address), *more = email.utils.getaddresses([fields[name]])
        if address and not more:
            validate_email(address, check_deliverability=False)
    for name in {"home_page", "download_url"} & set(fields):
        judge_url(fields[name])
    for label, url in fields.get("project_urls", {}).items():
        assert 0 < len(label) <= 32, "label"
        judge_url(url)
    for name in ("requires_dist", "provides_dist", "obsoletes_dist"):
        assert not any(Requirement(text).url for text in fields.get(name, [])), "URL"


def judge_members(archive, sent):
    names = archive.namelist()
    assert len(set(names)) == len(names), "a member twice"
    (info,) = {name.split("/")[0] for name in names if ".dist-info/" in name}
    assert all(f"{info}/licenses/{file}" in names for file in sent.get("license_files", [])), "licence file"
    if f"{info}/entry_points.txt" in names:
        groups = configparser.ConfigParser(delimiters="=")
        groups.optionxform = str
        groups.read_string(archive.read(f"{info}/entry_points.txt").decode())
        for group in {"console_scripts", "gui_scripts"} & set(groups):
            assert all(re.fullmatch(r"[\w.-]+", name) for name in groups[group]), "script name"


def refusal(wheel):
    try:
        sent = PackageFile.from_filename(wheel, None).metadata
        judge_fields(sent)
        with zipfile.ZipFile(wheel) as archive:
            judge_members(archive, sent)
    except Exception as error:
        return repr(error)
    return None


if __name__ == "__main__":
    print(json.dumps([refusal(wheel) for wheel in sys.argv[1:]]))
