import boto3
import pytest
from moto.server import ThreadedMotoServer

import basketry as bk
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
    yield lambda path: f"s3://shop/{path}?region=us-east-1&scheme=http&endpoint_override={endpoint}"
    server.stop()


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
