"""MinIO on loopback as a real S3 server, and boto3 as an independent client."""

import contextlib
import hashlib
import json
import os
import secrets
import sys
import time
from unittest import mock

from support.cache import environment, site_packages
from support.conda import conda
from support.tool import started
from support.web import free_port


def connect(service, url, keys, certificate=None):
    """A client that knows only this endpoint and these keys: no profile, proxy or instance metadata."""
    packages = str(site_packages(environment("boto3==1.44.5")))
    if packages not in sys.path:
        sys.path.append(packages)
    import boto3
    from botocore.config import Config

    alone = {
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    }
    with mock.patch.dict(os.environ, alone, clear=True):
        config = Config(proxies={}, s3={"addressing_style": "path"}, retries={"total_max_attempts": 1})
        session = boto3.Session(*keys, region_name="us-east-1")
        return session.client(service, endpoint_url=url, config=config, verify=certificate and str(certificate))


class Server:
    def __init__(self, certificate):
        self.port, self.certificate = free_port(), certificate
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.port}"
        self.keys = secrets.token_hex(8), secrets.token_hex(16)
        self.client = connect("s3", self.url, self.keys, certificate)

    def variables(self, name):
        return {f"{name}_ACCESS_KEY_ID": self.keys[0], f"{name}_SECRET_ACCESS_KEY": self.keys[1]}


@contextlib.contextmanager
def minio(folder, certificate=None):
    program = conda("minio-server=2025.01.20.14.49.07") / "bin" / "minio"
    server = Server(certificate)
    variables = {"HOME": str(folder), "MINIO_ROOT_USER": server.keys[0], "MINIO_ROOT_PASSWORD": server.keys[1]}
    variables |= {"MINIO_UPDATE": "off", "MINIO_CALLHOME_ENABLE": "off", "MINIO_BROWSER": "off"}
    variables |= {"MINIO_DOMAIN": "localhost"}  # So that the host `BUCKET.localhost` names a bucket.
    options = ["--address", f"127.0.0.1:{server.port}", "--certs-dir", certificate.parent if certificate else folder]
    with (
        open(folder / "log", "w") as log,
        started([program, "server", *options, folder / "data"], env=variables, stdout=log, stderr=log) as process,
    ):
        try:
            for tries_left in reversed(range(600)):
                with contextlib.suppress(Exception):
                    server.client.list_buckets()
                    break
                assert tries_left, (folder / "log").read_text()
                assert process.poll() is None, (folder / "log").read_text()
                time.sleep(0.1)
            yield server
        finally:
            process.kill()


class Bucket:
    """A new bucket that anyone may read, with its wheels in the folder `whl`."""

    def __init__(self, server):
        self.server, self.client, self.name = server, server.client, f"b{secrets.token_hex(6)}"
        self.folder = f"/{self.name}/whl"
        self.client.create_bucket(Bucket=self.name)
        rule = {
            "Effect": "Allow",
            "Principal": "*",
            "Action": "s3:GetObject",
            "Resource": f"arn:aws:s3:::{self.name}/*",
        }
        self.client.put_bucket_policy(
            Bucket=self.name, Policy=json.dumps({"Version": "2012-10-17", "Statement": [rule]})
        )

    def put(self, name, data, checksum=True):
        metadata = {"checksum-sha256": hashlib.sha256(data).hexdigest()} if checksum else {}
        self.client.put_object(Bucket=self.name, Key=f"whl/{name}", Body=data, Metadata=metadata)

    def read(self, name):
        return self.client.get_object(Bucket=self.name, Key=f"whl/{name}")["Body"].read()

    def head(self, name):
        return self.client.head_object(Bucket=self.name, Key=f"whl/{name}")

    def delete(self, name):
        self.client.delete_object(Bucket=self.name, Key=f"whl/{name}")

    def get(self, name):
        """The object's bytes, which must have the checksum that is recorded with them."""
        reply = self.client.get_object(Bucket=self.name, Key=f"whl/{name}")
        data = reply["Body"].read()
        assert {key.lower(): value for key, value in reply["Metadata"].items()} == {
            "checksum-sha256": hashlib.sha256(data).hexdigest()
        }
        return data

    def state(self):
        """Each object's name, with what changes when it is written."""
        objects = self.client.list_objects_v2(Bucket=self.name).get("Contents", [])
        return {entry["Key"].removeprefix("whl/"): (entry["ETag"], entry["LastModified"]) for entry in objects}

    def unfinished_uploads(self, name):
        return self.client.list_multipart_uploads(Bucket=self.name, Prefix=f"whl/{name}").get("Uploads", [])
