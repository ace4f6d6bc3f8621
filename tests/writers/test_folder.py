"""A path that ends in a slash is a folder of parts, on one machine too."""

import gzip

import pytest

import basketry as bk
from tests.helpers import SHOP, run


def test_a_folder_is_loaded_and_replaced_only_when_asked(tmp_path):
    folder, many, few = f"{tmp_path}/sets.parquet/", bk.mine(SHOP), bk.mine(SHOP, min_count=99)
    many.write(folder)
    assert bk.load(folder) == many
    with pytest.raises(bk.OutputError, match="overwrite=True"):
        few.write(folder)
    (tmp_path / "sets.parquet" / "part-00007.parquet").write_text("of an earlier run")
    few.write(folder, overwrite=True)
    assert bk.load(folder) == few != many


@pytest.mark.parametrize("name", ["thesis.txt", ".git/HEAD"])
def test_overwrite_deletes_nothing_but_parts(file, tmp_path, name):
    precious = file("precious", f"out/{name}")
    with pytest.raises(bk.OutputError, match="will not delete"):
        bk.mine(SHOP).write(f"{tmp_path}/out/", overwrite=True)
    assert precious.exists()


def test_the_input_is_never_overwritten(file):
    path = file("1 2\n1\n", "in/part-1.dat")
    with pytest.raises(bk.OutputError, match="holds the input"):
        bk.mine(path, min_count=1).write(f"{path.parent}/", overwrite=True)
    with pytest.raises(bk.OutputError, match="it is a file"):
        bk.mine([[1]], min_count=1).write(f"{path}/", overwrite=True)


@pytest.mark.slow
def test_the_command_writes_the_same_lines_to_a_folder(tmp_path):
    run("best", SHOP, "-o", f"{tmp_path}/best.csv.gz/")
    (part,) = (tmp_path / "best.csv.gz").iterdir()
    assert part.name == "part-00000.csv.gz"
    assert gzip.decompress(part.read_bytes()).decode() == run("best", SHOP).stdout


def test_a_format_for_people_is_one_file(tmp_path):
    with pytest.raises(bk.OptionError, match="Name a file"):
        bk.best(SHOP).write(f"{tmp_path}/best.xlsx/")
