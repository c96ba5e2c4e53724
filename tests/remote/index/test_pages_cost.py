"""What paging a store costs, as counted by a proxy in front of it.

`--slow -rP` prints the counts. On MinIO, a first run over 10,000 small wheels with `.metadata` files in 10 projects
makes 20,135 requests and receives 5.6 MB. The second makes 69 and receives 20.3 MB. Neither reads a wheel.
"""

import random
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.paged_index import pure_wheel, sha256
from support.wheels import read_member


def cost_of_a_run(index):
    """Returns the requests with the sizes of their replies, and the bytes of wheels among those."""
    index.front.sent.clear()
    start = time.monotonic()
    index.run("pages")
    sent = list(index.front.sent)
    of_wheels = sum(size for line, size in sent if re.fullmatch(r"GET .*\.whl", line))
    total = sum(size for _, size in sent)
    print(f"{len(sent)} requests, {total} bytes, {of_wheels} of wheels, {time.monotonic() - start:.1f} s")
    return sent, of_wheels


@pytest.mark.parametrize("count", [20, pytest.param(10_000, marks=pytest.mark.slow)])
def test_no_wheel_is_downloaded(tmp_path, index, count):
    def store(number):
        name = f"project{number % 10}"
        wheel = pure_wheel(tmp_path, name, f"{number}+cpu")
        index.put(wheel)
        index.bucket.put(f"{wheel.name}.metadata", read_member(wheel, f"{name}-{number}+cpu.dist-info/METADATA"))
        return wheel.name, ({"sha256": sha256(wheel.read_bytes())}, ">=3.8")

    with ThreadPoolExecutor(4) as pool:
        expected = dict(pool.map(store, range(count)))
    sent, of_wheels = cost_of_a_run(index)
    assert of_wheels == 0
    assert len(sent) < 2 * count + 200
    listed = {name: file for project in index.projects() for name, file in index.copies(project)[1].items()}
    assert {name: (file["hashes"], file["requires-python"]) for name, file in listed.items()} == expected
    assert (index.install("uv", "project9")[0] / f"project9-{count - 1}+cpu.dist-info").is_dir()

    sent, _ = cost_of_a_run(index)
    assert len(sent) < 50 + count / 500
    assert not [line for line, _ in sent if ".whl" in line.split("?")[0] or not line.startswith("GET")]


def test_no_page_is_written_from_part_of_a_list(tmp_path, index):
    """The slow test has MinIO's own lists of 1,000 keys. Here the front stands in, to cut one short."""
    wheel = pure_wheel(tmp_path)
    index.put(wheel)
    whole = "GET .*list-type=2&prefix=whl%2F$"
    cut = b"<ListBucketResult><IsTruncated>true</IsTruncated>%b</ListBucketResult>"
    token = b"<NextContinuationToken>a+/=</NextContinuationToken>"
    index.front.fail(whole, (200, {}, cut % b""))
    assert "the list is not whole" in index.run("pages", status=1).stderr
    index.front.fail(whole, (200, {}, cut % token), times=2)
    assert "repeats itself" in index.run("pages", status=1).stderr
    assert index.front.seen("continuation-token=a%2B%2F%3D")
    assert list(index.bucket.state()) == [wheel.name]


def test_missing_metadata_is_read_in_ranges(tmp_path, index):
    chance = random.Random(1)
    members = {f"data{number}": chance.randbytes(20_000) for number in range(200)}
    wheel = pure_wheel(tmp_path, **members)
    index.put(wheel)
    _, of_wheels = cost_of_a_run(index)
    assert 0 < of_wheels < wheel.stat().st_size / 100
    index.assert_complete([wheel.name])
