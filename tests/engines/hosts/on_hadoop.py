"""The driver's program for test_hadoop.py."""

import sys

import basketry as bk
from basketry.engines.hadoop.client_log import ClientLog

shop, add, started = sys.argv[1], ClientLog.add, set()


def cut_in_the_second_job(log, line):
    add(log, line)
    if "map 0% reduce 0%" in line and log.job_id not in started:  # the job's master is up
        started.add(log.job_id)
        if len(started) == 2:
            print("cut", flush=True)


ClientLog.add = cut_in_the_second_job
engine = bk.HadoopEngine(archives=["basketry.tar.gz#basketry"])
found = bk.mine("hdfs:///shop.csv", min_support="2%", algorithm="son", engine=engine)
assert found == bk.mine(shop, min_support="2%")
print(*(round_.job_id for round_ in found.figures.rounds))
