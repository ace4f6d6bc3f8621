import json
import socket
import time
import traceback

import boto3
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from moto.s3.exceptions import S3ClientError
from moto.s3.models import S3Backend
from moto.server import ThreadedMotoServer

import basketry as bk
from basketry.system.paths import locate_uri, without_secrets, without_secrets_in
from basketry.writers import destination
from tests.helpers import contents


@pytest.fixture
def bucket(monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "dummy")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"127.0.0.1:{server.get_host_and_port()[1]}"
    client = boto3.client("s3", endpoint_url=f"http://{endpoint}")
    client.create_bucket(Bucket="shop")
    for key, body in {
        "in/1.csv": "order,item\n1,a\n",
        "in/2.csv": "order,item\n1,b\n",
        "in/_SUCCESS": "\0",
    }.items():
        client.put_object(Bucket="shop", Key=key, Body=body.encode())
    with socket.socket() as deaf:  # where a request goes if it loses the URI's endpoint
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")
        query = f"region=us-east-1&scheme=http&endpoint_override={endpoint}"
        yield lambda path: f"s3://shop/{path}?{query}"
    server.stop()


@pytest.mark.slow
def test_reading_and_writing(bucket):
    assert contents(bk.read(bucket("in/1.csv"))) == [["a"]]
    assert contents(bk.read(bucket("in"))) == contents(bk.read(bucket("in/*.csv"))) == [["a", "b"]]
    found = bk.mine(bucket("in"), min_count=1)
    found.write(bucket("out/sets.parquet"))
    assert bk.load(bucket("out/sets.parquet")) == found
    with pytest.raises(bk.BasketryError, match="is the input"):
        found.write(bucket("in/1.csv"))
    with pytest.raises(bk.BasketryError, match="s3://shop/absent"):
        bk.read(bucket("absent"))


def put(uri, data):
    filesystem, path = locate_uri(uri)
    with filesystem.open_output_stream(path) as stream:
        stream.write(data)


@pytest.mark.slow
def test_folders_at_any_depth(bucket):
    for key in ("deep/1.dat", "deep/a/b/2.dat", "deep/_temporary/3.dat", "deep/4.dat._COPYING_"):
        put(bucket(key), key[-5:].encode())
    assert contents(bk.read(bucket("deep/**/*.dat*"))) == [["1.dat"], ["2.dat"]]
    for store in "12":
        put(bucket(f"hive/store={store}/a.csv"), b"order,item\n1,a\n")
    assert contents(bk.read(bucket("hive"), basket=["store", "order"])) == [["a"], ["a"]]


@pytest.mark.slow
@pytest.mark.parametrize(
    "start", ["s3://KEY:SECRET@", "s3://KEY:1/SECRET+@", "s3://KEY:SECRET?@", "S3x://KEY:SECRET/@"]
)
def test_keys_never_reach_a_message(bucket, start):
    found = bk.mine([[1]], min_count=1)
    for action, path in ((bk.read, "absent"), (bk.load, "a b"), (found.write, "a b.csv")):
        with pytest.raises(bk.BasketryError, match=f"://shop/{path}") as caught:
            action(bucket(path).replace("s3://", start))
        told = "".join(traceback.format_exception(caught.value))
        assert not any(word in told for word in ("KEY", "SECRET", "endpoint_override"))
    assert without_secrets_in(f"No {start}shop/a here").lower().endswith("://shop/a here")
    assert without_secrets("hdfs://host:8020/a@b") == "hdfs://host:8020/a@b"


def test_an_input_with_an_encoded_name_is_not_overwritten(bucket):
    put(bucket("a%20b.csv"), b"order,item\n1,a\n")
    with pytest.raises(bk.BasketryError, match="is the input"):
        bk.mine(bucket("a%20b.csv"), min_count=1).write(bucket("a%20b.csv"))


def test_a_secret_key_with_a_slash_works(bucket):
    assert contents(bk.read(bucket("in").replace("//", "//dummy:a/b+c@", 1))) == [["a", "b"]]


def test_a_result_folder_is_described_at_the_same_endpoint(bucket, tmp_path):
    found = bk.mine([["a", "b"]], min_count=1)
    found.write(tmp_path / "a.parquet")
    part = pa.BufferOutputStream()
    pq.write_table(pq.read_table(tmp_path / "a.parquet").replace_schema_metadata(), part)
    put(bucket("sets/part-0.parquet"), part.getvalue())
    description = pq.read_metadata(tmp_path / "a.parquet").metadata[b"basketry"]
    assert json.loads(description)["rows"] == 3
    put(bucket("sets/_basketry/_SUCCESS"), b"")
    put(bucket("sets/_basketry/part-0.txt"), description)
    assert bk.load(bucket("sets")) == found
    with pytest.raises(bk.BasketryError, match="Open it with load"):
        bk.read(bucket("sets"))


def test_output_that_is_too_large_for_one_copy(bucket, monkeypatch):
    def refuse(*_, **__):
        raise S3ClientError("InvalidRequest", "The copy source is larger than the maximum")

    monkeypatch.setattr(S3Backend, "copy_object", refuse)
    found = bk.mine([["a", "b"]], min_count=1)
    with pytest.raises(bk.BasketryError, match="Cannot write"):
        found.write(bucket("big/sets.parquet"))
    monkeypatch.setattr(destination, "_LARGEST_S3_MOVE", 100)
    monkeypatch.setattr(destination, "_COPIED_AT_ONCE", 100)
    found.write(bucket("big/sets.parquet"))
    assert bk.load(bucket("big/sets.parquet")) == found
    filesystem, path = locate_uri(bucket("big"))
    left = filesystem.get_file_info(pa.fs.FileSelector(path))
    assert [info.base_name for info in left] == ["sets.parquet"]


@pytest.mark.slow
def test_an_object_that_is_replaced(bucket):
    baskets = bk.read(bucket("in"))
    time.sleep(1)  # S3 tells the time in seconds
    put(bucket("in/2.csv"), b"order,item\n1,c\n")
    with pytest.raises(bk.BasketryError, match=r"in/2\.csv changed while in use"):
        len(baskets)


def test_a_delta_table(bucket, tmp_path):
    write_deltalake(tmp_path, pa.table({"order": [1, 1], "item": ["a", "b"]}))
    DeltaTable(tmp_path).delete("item = 'b'")
    for path in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        put(bucket(f"delta/{path.relative_to(tmp_path)}"), path.read_bytes())
    assert contents(bk.read(bucket("delta"))) == [["a"]]
