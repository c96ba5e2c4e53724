import base64
import hashlib
import os
import random
import signal
import threading

import pytest
from support.s3 import connect
from support.tool import TRUEWHEEL, started, truewheel
from support.wheels import make_wheel, read_member

METADATA = "demo-1.0+cpu.dist-info/METADATA"


@pytest.fixture
def wheel(tmp_path):
    return make_wheel(tmp_path, {"demo.py": ""}, version="1.0+cpu")


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Three parts of 5 MiB."""
    return make_wheel(
        tmp_path_factory.mktemp("large"), {"data": random.Random(1).randbytes(11 << 20)}, version="1.0+cpu"
    )


def assert_published(stores, wheel):
    for bucket in (stores.aws, stores.r2):
        assert bucket.get(wheel.name) == wheel.read_bytes()
        assert bucket.get(f"{wheel.name}.metadata") == read_member(wheel, METADATA)
        assert bucket.unfinished_uploads(wheel.name) == []


def test_two_stores_get_wheel_and_metadata_once(stores, wheel):
    assert stores.run("publish", wheel, "--dry-run").stdout.count("would upload") == 4
    assert stores.state() == ({}, {})
    assert "need rebuilding" in stores.run("publish", wheel, "--acl", "aws=public-read").stderr
    assert_published(stores, wheel)
    assert [headers["x-amz-acl"] for headers in stores.front.seen("PUT")] == ["public-read"] * 2
    native = stores.r2.client.head_object(Bucket=stores.r2.name, Key=f"whl/{wheel.name}", ChecksumMode="ENABLED")
    assert base64.b64decode(native["ChecksumSHA256"]) == hashlib.sha256(wheel.read_bytes()).digest()
    before = stores.state()
    assert stores.run("publish", wheel).stdout.count("unchanged") == 4
    assert stores.state() == before


def test_an_acl_goes_only_to_its_store(stores, wheel):
    stores.run("publish", wheel, "--acl", "R2=private")
    assert [headers["x-amz-acl"] for headers in stores.front.seen("PUT")] == [None, None]


@pytest.mark.parametrize("suffix", ["", ".metadata"])
def test_nothing_is_replaced_or_sent_without_overwrite(stores, wheel, suffix):
    stores.r2.put(wheel.name + suffix, b"x" * wheel.stat().st_size, checksum=False)
    before = stores.state()
    assert f"store R2 already has a different `{wheel.name}{suffix}`" in stores.run("publish", wheel, status=1).stderr
    assert stores.state() == before
    stores.run("publish", wheel, "--overwrite")
    assert_published(stores, wheel)


@pytest.mark.parametrize("request_line", ["PUT .*whl$", "POST .*uploadId"])
def test_an_object_that_appears_meanwhile_is_not_replaced(stores, large, request_line):
    stores.front.fail(request_line, lambda: stores.aws.put(large.name, b"theirs"))
    result = stores.run("publish", large, "--part-size", 5 if "POST" in request_line else 64, status=1)
    assert "someone else" in result.stderr
    assert stores.aws.get(large.name) == b"theirs"
    assert stores.aws.unfinished_uploads(large.name) == []


@pytest.mark.parametrize(
    ("request_line", "fault"),
    [
        ("partNumber=2", 500),
        ("partNumber=2", "drop"),
        ("POST .*uploadId", "lose reply"),
        ("POST .*uploadId", (200, {}, b"<Error><Code>InternalError</Code></Error>")),
        ("PUT .*metadata", "lose reply"),
    ],
)
def test_parts_survive_a_passing_fault(stores, large, request_line, fault):
    stores.front.fail(request_line, fault)
    stores.run("publish", large, "--part-size", "5")
    assert stores.front.faults[0].times == 0
    assert_published(stores, large)
    assert stores.r2.state()[large.name][0].endswith('-3"')


def test_parts_are_discarded_on_failure(stores, large):
    stores.front.fail("partNumber=3", 500, times=99)
    assert "status 500" in stores.run("publish", large, "--part-size", "5", "--retries", "1", status=1).stderr
    assert stores.state() == ({}, {})
    assert stores.aws.unfinished_uploads(large.name) == []


def test_parts_are_discarded_on_an_interrupt(stores, large):
    under_way = threading.Event()
    stores.front.fail("partNumber", lambda: under_way.set() or "stall", times=99)
    command = [TRUEWHEEL, "index", "publish", large, "--part-size", "5", *stores.flags]
    with started(command, env=os.environ | stores.env) as process:
        assert under_way.wait(120)
        assert len(stores.aws.unfinished_uploads(large.name)) == 1
        process.terminate()
    assert process.returncode == -signal.SIGTERM
    assert stores.aws.unfinished_uploads(large.name) == []


def test_a_store_without_credentials_stops_everything(stores, wheel):
    result = stores.run("publish", wheel, env={"R2_SECRET_ACCESS_KEY": None}, status=1)
    assert "`R2_SECRET_ACCESS_KEY`" in result.stderr
    assert stores.front.requests == []


def test_session_tokens_work_and_no_secret_is_logged(stores, wheel):
    server = stores.aws.server
    role = connect("sts", server.url, server.keys).assume_role(RoleArn="arn:x:x:x:x:publisher", RoleSessionName="test")
    keys = [role["Credentials"][name] for name in ("AccessKeyId", "SecretAccessKey", "SessionToken")]
    env = {"AWS_ACCESS_KEY_ID": keys[0], "AWS_SECRET_ACCESS_KEY": keys[1] + "\n"}
    log = stores.run("publish", "-v", wheel, env=env, status=1).stderr
    assert "status 403" in log
    env["AWS_SESSION_TOKEN"] = keys[2]
    stores.front.fail("PUT", (400, {}, f"<Error><Code>Bad</Code><Message>{' '.join(keys)}</Message></Error>".encode()))
    log += stores.run("publish", "-v", wheel, env=env, status=1).stderr
    assert "Bad: *** *** ***" in log
    log += stores.run("publish", "-v", wheel, env=env).stderr
    assert_published(stores, wheel)
    assert not any(secret in log for secret in [*keys, *stores.r2.server.keys])


def test_a_folder_with_spaces_and_accents_is_signed_rightly(stores, wheel):
    truewheel("index", "publish", wheel, "--store", f"{stores.front.url}{stores.aws.folder}/é +a", env=stores.env)
    assert stores.aws.get(f"é +a/{wheel.name}") == wheel.read_bytes()


def test_bad_input_sends_nothing(tmp_path, stores, wheel):
    (tmp_path / "bad-1-py3-none-any.whl").write_text("not a zip")
    assert "bad-1-py3" in stores.run("publish", wheel, tmp_path / "bad-1-py3-none-any.whl", status=1).stderr
    assert "two of the wheels" in stores.run("publish", wheel, wheel, status=2).stderr
    assert "no `--store` has that name" in stores.run("publish", wheel, "--acl", "S3=private", status=2).stderr
    assert "https://ENDPOINT" in stores.run("publish", wheel, "--store", "s3://bucket", status=2).stderr
    assert "--store is required" in truewheel("index", "publish", wheel, env=stores.env, status=2).stderr
    assert stores.front.requests == []


def test_a_damaged_member_is_not_published(tmp_path, stores, large):
    data = bytearray(large.read_bytes())
    data[1000] ^= 1
    (tmp_path / large.name).write_bytes(data)
    assert "`data`" in stores.run("publish", tmp_path / large.name, status=1).stderr
    assert stores.front.requests == []


@pytest.mark.parametrize("part_size", [5, 64])
def test_a_replacement_keeps_headers_but_no_old_digest(stores, large, part_size):
    headers = {"CacheControl": "max-age=60,  public", "ContentType": "application/zip"}
    places = [{"Bucket": stores.aws.name, "Key": f"whl/{large.name}{suffix}"} for suffix in ("", ".metadata")]
    for place in places:
        stores.aws.client.put_object(**place, **headers, Body=b"old", Metadata={"build": "7", "md5chksum": "old"})
    assert "warning" not in stores.run("publish", large, "--overwrite", "--part-size", part_size).stderr
    for place in places:
        reply = stores.aws.client.get_object(**place)
        assert {name: reply[name] for name in headers} == headers
        metadata = {name.lower(): value for name, value in reply["Metadata"].items()}
        assert metadata == {"build": "7", "checksum-sha256": hashlib.sha256(reply["Body"].read()).hexdigest()}


# MinIO keeps no ACLs, so the front stands in for a store that does, with the reply that Amazon documents.
PUBLIC_READ = b"""<AccessControlPolicy><Owner><ID>a</ID></Owner><AccessControlList>
<Grant><Grantee><ID>a</ID></Grantee><Permission>FULL_CONTROL</Permission></Grant>
<Grant><Grantee><URI>http://acs.amazonaws.com/groups/global/AllUsers</URI></Grantee><Permission>READ</Permission></Grant>
</AccessControlList></AccessControlPolicy>"""


@pytest.mark.parametrize(
    ("reply", "acl"),
    [
        ((200, {}, PUBLIC_READ), "public-read"),
        ((200, {}, PUBLIC_READ.replace(b"AllUsers", b"Other")), None),
        (403, None),
    ],
)
def test_a_replacement_keeps_its_acl_or_warns(stores, wheel, reply, acl):
    stores.aws.put(wheel.name, b"old")
    stores.front.fail(r"GET .*\?acl", reply)
    log = stores.run("publish", wheel, "--overwrite").stderr
    assert [headers["x-amz-acl"] for headers in stores.front.seen("PUT")] == [acl] * 2
    assert ("is not kept" in log) == (acl is None)


def test_an_acl_is_applied_to_unchanged_objects(stores, wheel):
    stores.run("publish", wheel)
    command = ["publish", wheel, "--acl", "AWS=public-read"]
    assert stores.run(*command, "--dry-run").stdout.count("would set the ACL of") == 2
    assert stores.front.seen(r"PUT .*\?acl") == []
    assert "does not implement ACLs" in stores.run(*command).stderr
    stores.front.fail(r"PUT .*\?acl", 200, times=2)
    assert stores.run(*command).stdout.count("set the ACL of") == 2
    assert [headers["x-amz-acl"] for headers in stores.front.seen(r"PUT .*\?acl")] == ["public-read"] * 4
    stores.front.fail(r"GET .*\?acl", (200, {}, PUBLIC_READ), times=2)
    assert stores.run(*command).stdout.count("unchanged") == 4
