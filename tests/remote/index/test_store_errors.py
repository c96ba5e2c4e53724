"""The errors that Amazon documents, from a stand-in in front of MinIO, which judges everything that is passed on."""

import base64
import hashlib
import random
import re
import time

import pytest
from support.s3 import Bucket
from support.tool import TRUEWHEEL, run, truewheel
from support.web import AfterActing, Site, unframed
from support.wheels import make_wheel

PART = 5 << 20
WHOLE, BEGIN, COMPLETE = "PUT .*whl$", "POST .*uploads", "POST .*uploadId"


def error(status, code, more="", **headers):
    return status, headers, f"<Error><Code>{code}</Code><Message>Words.</Message>{more}</Error>".encode()


CONFLICT = error(409, "ConditionalRequestConflict")


@pytest.fixture
def wheel(tmp_path):
    return make_wheel(tmp_path, {"demo.py": ""})


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Two parts."""
    return make_wheel(tmp_path_factory.mktemp("large"), {"data": random.Random(1).randbytes(PART)})


@pytest.fixture
def bucket(servers):
    return Bucket(servers[0])


@pytest.fixture
def front(bucket):
    with Site(behind=bucket.server.port) as server:
        yield server


@pytest.fixture
def publish(bucket, front):
    def send(path, *flags, env=None, **options):
        flags = ["--store", front.url + bucket.folder, "--part-size", "5", *flags]
        env = bucket.server.variables("AWS") | (env or {})
        return truewheel("index", "publish", path, *flags, env=env, **options).stderr

    return send


def assert_in_place(bucket, path):
    assert bucket.get(path.name) == path.read_bytes()
    assert set(bucket.state()) == {path.name, f"{path.name}.metadata"}
    assert bucket.unfinished_uploads(path.name) == []


@pytest.mark.parametrize(
    ("request_line", "reply"),
    [
        ("partNumber=2", error(400, "RequestTimeout")),
        ("partNumber=2", error(400, "BadDigest")),
        ("partNumber=2", error(200, "InternalError")),
        (BEGIN, error(400, "Throttling")),
        (BEGIN, unframed(b"<InitiateMultipartUploadResult><UploadId>half")),
        (COMPLETE, error(200, "SlowDown")),
        (COMPLETE, unframed(b"  \n")),
        ("PUT .*metadata", CONFLICT),
    ],
    ids=range(8),
)
def test_a_passing_error_costs_one_request(bucket, front, publish, large, request_line, reply):
    front.fail(request_line, reply)
    assert "trying again" in publish(large)
    assert len(front.seen(request_line)) == 2
    assert len(front.seen("partNumber=1")) == 1
    assert_in_place(bucket, large)


def test_a_lasting_error_is_reported_and_no_other_is_repeated(front, publish, wheel):
    front.fail(WHOLE, error(400, "RequestTimeout"), times=2)
    assert "status 400: RequestTimeout: Words." in publish(wheel, "--retries", "1", status=1)
    front.fail(WHOLE, error(400, "InvalidArgument"))
    assert "InvalidArgument" in publish(wheel, status=1)
    assert len(front.seen(WHOLE)) == 3


def test_a_conflict_starts_the_parts_again(bucket, front, publish, large):
    front.fail(COMPLETE, CONFLICT, times=3)
    assert "ConditionalRequestConflict" in publish(large, "--retries", "1", status=1)
    assert (bucket.state(), bucket.unfinished_uploads(large.name)) == ({}, [])
    publish(large)
    assert len({line for line, _ in front.requests if re.match(COMPLETE, line)}) == len(front.seen(COMPLETE)) == 4
    assert_in_place(bucket, large)


@pytest.mark.parametrize("request_line", [WHOLE, COMPLETE])
def test_the_winner_of_a_conflict_is_not_replaced(bucket, front, publish, wheel, large, request_line):
    front.fail(request_line, lambda: bucket.put(wheel.name, b"theirs") or CONFLICT)
    assert "someone else" in publish(wheel if request_line == WHOLE else large, status=1)
    assert bucket.get(wheel.name) == b"theirs"


@pytest.mark.parametrize("request_line", [WHOLE, COMPLETE])
@pytest.mark.parametrize(("reply", "retries"), [(error(500, "InternalError"), 0), (CONFLICT, 1)], ids=["500", "409"])
def test_a_write_that_succeeded_despite_its_reply_is_done(
    bucket, front, publish, wheel, large, request_line, reply, retries
):
    path = wheel if request_line == WHOLE else large
    front.fail(request_line, AfterActing(reply))
    publish(path, "--retries", retries)
    assert len(front.seen("partNumber=1")) == (path == large)
    assert_in_place(bucket, path)


def test_each_part_has_its_md5(front, publish, large):
    publish(large)
    data = large.read_bytes()
    for number, piece in enumerate([data[:PART], data[PART:]], 1):
        (headers,) = front.seen(f"partNumber={number}")
        assert base64.b64decode(headers["Content-MD5"], validate=True) == hashlib.md5(piece).digest()


def test_a_wheel_that_changes_on_disk_is_not_published(tmp_path, bucket, front, publish, large):
    path = tmp_path / large.name
    path.write_bytes(large.read_bytes())

    def change():
        with path.open("r+b") as file:
            file.write(b"changed")

    front.fail(BEGIN, change)
    assert "changed" in publish(path, status=1)
    assert (bucket.state(), bucket.unfinished_uploads(path.name)) == ({}, [])


@pytest.mark.slow
def test_a_store_may_take_long_to_join_parts_if_it_keeps_sending(bucket, front, publish, large):
    def less_than_a_byte_a_second():
        yield unframed(b"")
        for _ in range(12):
            time.sleep(1.5)
            yield b" "
        yield error(200, "InternalError")[2]

    front.fail(COMPLETE, less_than_a_byte_a_second)
    log = publish(large, "--timeout", "6")
    assert "status 200: InternalError" in log
    assert_in_place(bucket, large)


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (
            error(403, "RequestTimeTooSkewed", Date="Mon, 01 Jan 2024"),
            "clock is too far from the store's, which says Mon",
        ),
        (error(400, "ExpiredToken"), "have expired"),
        (error(400, "InvalidToken"), "`AWS_SESSION_TOKEN` must be"),
        (error(400, "AuthorizationHeaderMalformed", "<Region>eu-west-1</Region>"), "is in `eu-west-1`"),
        (error(400, "AccessControlListNotSupported"), "no `--acl`"),
    ],
    ids=range(5),
)
def test_advice_follows_the_code(front, publish, wheel, reply, advice):
    front.fail(WHOLE, reply)
    log = publish(wheel, status=1)
    assert advice in log
    assert "ACCESS_KEY" not in log


def test_advice_on_the_keys_that_minio_refuses(publish, wheel):
    assert "Check `AWS_SECRET_ACCESS_KEY`" in publish(wheel, env={"AWS_SECRET_ACCESS_KEY": "wrong"}, status=1)
    assert "need `AWS_SESSION_TOKEN` too" in publish(wheel, env={"AWS_ACCESS_KEY_ID": "unknown"}, status=1)


def test_keys_that_expire_before_a_head_are_named(front, publish, wheel):
    front.fail("HEAD", lambda: front.fail("GET", error(400, "ExpiredToken")) or 400)
    assert "have expired" in publish(wheel, status=1)


@pytest.mark.parametrize("name", ["AWS", "OTHER"])
def test_the_advice_on_missing_keys_can_be_pasted(bucket, wheel, name):
    command = ["index", "publish", wheel, "--store", f"{name}={bucket.server.url}{bucket.folder}"]
    (advice,) = re.findall("`(eval .*)`", truewheel(*command, status=1).stderr)
    # Stands in for the AWS CLI, with the output that its manual gives.
    exports = "".join(f"echo export {key}={value};" for key, value in bucket.server.variables("AWS").items())
    aws = f'aws() {{ [ "$*" = "configure export-credentials --format env" ] && {{ {exports} }}; }}'
    run("bash", "-c", f'{aws}; {advice}; "$@"', "-", TRUEWHEEL, *command)
    assert_in_place(bucket, wheel)


@pytest.mark.parametrize(("request_line", "message"), [("", "is a web page"), ("HEAD", "does not describe an object")])
def test_a_login_page_is_not_taken_for_a_store(front, publish, wheel, request_line, message):
    front.fail(request_line, (200, {"Content-Type": "text/html"}, b"<html>Log in</html>"), times=99)
    assert message in publish(wheel, "--overwrite", "--dry-run", "--retries", "0", status=1)


def test_a_cut_list_of_grants_does_not_make_an_object_private(bucket, front, publish, wheel):
    bucket.put(wheel.name, b"old")
    front.fail(r"\?acl", unframed(b"<AccessControlPolicy><Owner><ID>a</ID></Owner><AccessControlList>"))
    assert "cut short" in publish(wheel, "--overwrite", "--retries", "0", status=1)
    assert bucket.get(wheel.name) == b"old"


@pytest.mark.parametrize("reply", [unframed(b"PK"), error(400, "RequestTimeout")], ids=["cut", "timeout"])
def test_a_spoiled_download_does_not_make_an_object_differ(bucket, front, publish, wheel, reply):
    bucket.put(wheel.name, wheel.read_bytes(), checksum=False)
    front.fail("GET .*whl$", reply)
    assert "trying again" in publish(wheel)
    assert front.seen(WHOLE) == []
