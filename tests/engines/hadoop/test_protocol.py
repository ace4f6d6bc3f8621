"""The driver and the tasks, with a stand-in for Hadoop, for what is too many jobs for the real one.

Everything passes through the real descriptions, records and notes. None of this tests Hadoop.
"""

import base64
import io
import random
import zlib
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa
import pytest

import basketry as bk
from basketry.engines.hadoop import engine, fitting, records, sources
from basketry.engines.hadoop.client_log import ClientLog
from basketry.engines.hadoop.description import JobDescription
from basketry.engines.hadoop.task import StreamingTask
from basketry.mining import item_counts, job
from tests import oracle
from tests.engines.matrix import check_groups, check_histories
from tests.helpers import SHOP, counts_of, rule_counts_of
from tests.mining.cases import ALGORITHMS, TARGETS, random_baskets
from tests.shortlist.cases import check_export
from tests.sources.test_shop_exports import RIGHT, reused_numbers


class StandIn:
    lost = None
    """The job, phase and number of a task whose output goes missing."""

    def __init__(self, hadoop, options):
        pass

    def run(self, description, inputs, output, settings, on_progress):
        folder = Path(output.removeprefix("file://"))
        folder.mkdir()
        (folder / "job").write_text(description.to_json())
        description = JobDescription.load(folder / "job")
        paths = [Path(path.removeprefix("file://")) for path in inputs]
        files = paths if description.text else sorted(paths[0].glob("part-*"))
        outputs = [
            self._task(description, "map", number, file.read_bytes(), file)
            for number, file in enumerate(files)
        ]
        if description.reducer:
            lines = defaultdict(list)
            for line in sorted(b"".join(outputs).splitlines(keepends=True)):
                lines[description.labels.index(line.split(b"\t")[0].decode())].append(line)
            outputs = [self._task(description, "reduce", n, b"".join(lines[n])) for n in lines]
        random.Random(0).shuffle(outputs)
        for number, data in enumerate(outputs):
            (folder / f"part-{number:05}").write_bytes(data)
        return ClientLog()

    def _task(self, description, phase, number, data, file=""):
        settings = {
            "mapreduce_task_partition": number,
            "mapreduce_map_input_file": f"file:{file}",
            "mapreduce_map_input_length": len(data),
        }
        output = io.BytesIO()
        StreamingTask(description, phase, settings, io.BytesIO(data), output).run()
        return b"" if self.lost == (description.job, phase, number) else output.getvalue()


@pytest.fixture
def hadoop(monkeypatch, tmp_path):
    monkeypatch.setattr(engine, "find_hadoop", lambda: "unused")
    monkeypatch.setattr(engine, "Streaming", StandIn)
    monkeypatch.setattr(records, "_PAYLOAD_BYTES", 200)  # so that most blocks take several lines
    return bk.HadoopEngine(work_folder=tmp_path.as_uri())


@pytest.mark.slow
@pytest.mark.parametrize("partitions", [None, pytest.param(5, marks=pytest.mark.slow)])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_target(hadoop, algorithm, partitions):
    for seed in range(4):
        baskets, min_count = random_baskets(seed)
        frequent = oracle.frequent(baskets, min_count)
        options = {"min_count": min_count, "algorithm": algorithm, "partitions": partitions}
        for target in TARGETS:
            found = bk.mine(baskets, target=target, engine=hadoop, **options)
            assert counts_of(found) == oracle.select(frequent, target)
        assert bk.count(baskets, engine=hadoop, **options) == oracle.census(frequent)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_little_memory_and_next_to_nothing(hadoop, algorithm, monkeypatch):
    monkeypatch.setattr(job, "_LEAST_TASK_ROOM", 0)
    baskets, min_count = random_baskets(31)
    crowded = (baskets * (1 + 400 // len(baskets)), min_count + 9)
    for baskets, min_count in [crowded, ([[], []], 1), ([["a"], ["b"]], 2), ([["a", "b"], []], 1)]:
        options = {"min_count": min_count, "algorithm": algorithm, "memory": 12_000}
        found = bk.mine(baskets, engine=hadoop, **options)
        assert counts_of(found) == oracle.itemsets(baskets, min_count)


def test_rules_that_recount_and_a_chosen_threshold(hadoop):
    baskets, _ = random_baskets(5)
    rules = bk.rules(baskets, min_count=4, min_confidence="0.6", target="closed", engine=hadoop)
    assert rule_counts_of(rules) == oracle.rules(baskets, 4, "0.6", target="closed") != {}
    assert counts_of(bk.mine(SHOP, engine=hadoop)) == counts_of(bk.mine(SHOP))


@pytest.mark.parametrize("algorithm", ["auto", "apriori"])
def test_rules_are_made_by_a_round(hadoop, algorithm, tmp_path):
    baskets, _ = random_baskets(5)
    options = {"min_confidence": "0.6", "max_consequent": 2}
    rules = bk.rules(baskets, min_count=4, algorithm=algorithm, engine=hadoop, **options)
    assert rule_counts_of(rules) == oracle.rules(baskets, 4, **options) != {}
    assert rules.figures.rounds[-1].name == "make rules"
    assert not list(tmp_path.iterdir())


def test_best_and_related_of_an_export(hadoop):
    check_export(SHOP, {"engine": hadoop})
    assert list(bk.related(SHOP, engine=hadoop)) == list(bk.related(SHOP))


def test_a_kept_result_is_checked_there_and_freed_by_closing(hadoop, tmp_path):
    expected = bk.rules(SHOP, min_count=9).prune().significant().filter(min_count=20)
    rules = bk.rules(SHOP, min_count=9, engine=replace(hadoop, parts=True))
    with rules, rules.prune() as pruned, pruned.significant() as passed:
        common = passed.filter(min_count=20)
    assert (common, repr(common)) == (expected, repr(expected))
    assert list(tmp_path.iterdir())
    common.close()
    assert not list(tmp_path.iterdir())


def splits(file, *parts):
    for number, baskets in enumerate(parts):
        path = file("".join(" ".join(map(str, own)) + "\n" for own in baskets), f"in/{number}.dat")
    return path.parent


@pytest.mark.parametrize("seed", range(6))
def test_son_takes_two_jobs_on_splits_of_any_size(hadoop, file, seed):
    baskets = [list(map(str, basket)) for basket in random_baskets(seed)[0] if basket]
    baskets.sort(key=len)
    cut = max(len(baskets) // 3, 3)
    folder = splits(file, baskets[:2], baskets[2:cut], baskets[cut:])
    count = max(sorted(oracle.frequent(baskets, 2).values())[-1] // 3, 2)
    source, target = bk.read(folder, layout="baskets", header=False), TARGETS[seed % 4]
    for threshold in ({"min_count": count}, {"min_support": count / len(baskets)}):
        found = bk.mine(source, algorithm="son", target=target, engine=hadoop, **threshold)
        assert counts_of(found) == oracle.itemsets(baskets, count, target) != {}
        assert len(found.figures.rounds) == 2


def test_son_deals_the_baskets_where_a_split_floods(hadoop, file):
    baskets = [[n % 7, 7 + n % 5] for n in range(3000)]
    folder = splits(file, [*baskets, *[[n] for n in range(40)] * 9], [range(40)])
    found = bk.mine(folder, min_count=9, algorithm="son", engine=hadoop)
    assert found == bk.mine(folder, min_count=9)
    assert any("own splits do not suit" in note for note in found.notes)


def test_order_lines_that_are_all_dropped(hadoop, file):
    baskets = bk.read(file("order,item,qty\n1,a,0\n1,b,0\n2,a,-1\n"), quantity="qty")
    assert not len(bk.mine(baskets, min_count=1, engine=hadoop))
    assert len(baskets) == 0


def test_an_upload_of_several_parts(hadoop, monkeypatch):
    monkeypatch.setattr(sources, "_UPLOADED_PART_BYTES", 1)
    baskets = [[n % 3, 5] for n in range(40_000)]
    assert counts_of(bk.mine(baskets, min_count=9, engine=hadoop)) == oracle.itemsets(baskets, 9)


@pytest.mark.parametrize(
    "lost", [(1, "map", 0), (1, "reduce", 1), (2, "map", 1), (3, "map", 0), (4, "reduce", 0)]
)
def test_a_lost_task_is_an_error(hadoop, monkeypatch, lost):
    monkeypatch.setattr(StandIn, "lost", lost)
    with pytest.raises(bk.BasketryError, match="lets tasks fail"):
        bk.mine(SHOP, min_count=30, algorithm="fpgrowth", engine=hadoop)


@pytest.mark.parametrize("job", range(1, 8))
@pytest.mark.parametrize(
    "find", [partial(bk.rules, min_count=30, algorithm="fpgrowth"), bk.related]
)
def test_a_lost_task_of_rules_or_companions_is_an_error(hadoop, monkeypatch, find, job):
    jobs = len(find(SHOP, engine=hadoop).figures.rounds) + 1  # the lines are grouped first
    monkeypatch.setattr(StandIn, "lost", (min(job, jobs), "map", 0))
    with pytest.raises(bk.BasketryError, match=r"lets tasks fail|subset .* is missing"):
        find(SHOP, engine=hadoop)


def test_a_file_that_grew_is_an_error(hadoop, file):
    baskets = bk.read(file("1 2\n2 3 4\n"))
    file("1 2\n2 3 4\n5\n")
    with pytest.raises(bk.BasketryError, match="changed while in use"):
        bk.mine(baskets, min_count=1, engine=hadoop)


def test_the_cause_of_a_crash_reaches_the_driver(hadoop, monkeypatch):
    def crash(*_):
        raise MemoryError("no room for names")

    monkeypatch.setattr(item_counts._kernel, "count_items", crash)
    with pytest.raises(bk.BasketryError, match=r"no room for names.*mapreduce\.map\.memory\.mb"):
        bk.mine(SHOP, min_count=30, engine=hadoop)


@pytest.mark.parametrize(
    ("type_name", "size"), [("2)<i8", None), ("|O8", None), ("<i8", 2**60)], ids=str
)
def test_a_block_that_is_wrong_despite_its_checksum(type_name, size):
    raw = f'[["{type_name}", [1]]]\n'.encode() + bytes(8)
    body = (size or len(raw)).to_bytes(8, "little") + pa.compress(raw, "zstd", asbytes=True)
    with pytest.raises(bk.BasketryError, match="damaged"):
        records.unpack(base64.b64encode(zlib.crc32(body).to_bytes(4, "little") + body))


@pytest.mark.parametrize("most_on_the_driver", [0, 1 << 30])
def test_orders_that_share_a_number_are_kept_apart(hadoop, file, monkeypatch, most_on_the_driver):
    monkeypatch.setattr(fitting, "_MOST_READ_BY_THE_DRIVER", most_on_the_driver)
    path = file(reused_numbers().to_csv(index=False))
    found, expected = (bk.mine(path, min_count=2, engine=own) for own in (hadoop, "local"))
    assert (found.total, found.notes) == (len(RIGHT), expected.notes)
    assert counts_of(found) == oracle.itemsets(RIGHT, 2)


@pytest.mark.slow
def test_groups_take_a_number_of_rounds_that_does_not_grow_with_theirs(hadoop, tmp_path):
    path = check_groups(hadoop, tmp_path)
    options = {"basket": "order", "item": "product", "min_count": 3}
    for find in (bk.mine, partial(bk.rules, prune=True), bk.related):
        few, many = (
            find(path, per=column, engine=hadoop, **options) for column in ("side", "store")
        )
        assert many == find(path, per="store", **options)
        assert len(few.figures.rounds) == len(many.figures.rounds) <= 3


def test_histories(hadoop, tmp_path):
    check_histories(hadoop, tmp_path)
