"""`apriori`: a round for each length, which counts that length's candidates in every partition."""

from basketry.mining.counting import count_round, rarity_of_label
from basketry.mining.job import Job, LazyRows
from basketry.mining.levelwise.capacity import Capacity
from basketry.mining.levelwise.chunks import split_into_chunks
from basketry.mining.levelwise.levels import LevelSearch
from basketry.mining.levelwise.targets import TargetItemsets, longest_needed
from basketry.mining.pairs import pair_round


def apriori(job: Job) -> LazyRows:
    data = job.encoded(rarity_of_label(job.items))
    partitions = max(min(job.method.partitions or 1, job.total), 1)
    if partitions > 1:
        data = split_into_chunks(job, data, partitions)
    job.use_partitions(partitions, if_fewer="one for each basket")

    search = LevelSearch(
        item_counts=job.items.counts_by_rank[::-1],
        min_count=job.min_count,
        longest=longest_needed(job.selection),
        frequent_pairs=lambda triangle: pair_round(job, "length 2", data, triangle),
        frequent_among=lambda candidates: count_round(
            job, f"length {candidates.offsets[1]}", data, candidates, job.min_count
        ),
        capacity=Capacity("apriori", job.resources.memory),
        resources=job.resources,
    )
    levels = []
    for level in search.levels():
        levels.append(level)
        if job.kept_rounds and level.length > 1:
            job.kept_rounds.write(f"length-{level.length}", [level.in_labels(job.items)], job.items)
    return TargetItemsets(job, levels)
