import pyarrow as pa

from recolink.spark.shuffle import gather, scatter


def test_each_task_gets_an_equal_share_of_the_ranges_lowest_first(spark):
    def describe(ranges):
        ids = [value for table in ranges for value in sorted(table["id"].to_pylist())]
        yield pa.table({"rows": [len(ids)], "ordered": [ids == sorted(ids)]})

    rows = spark.range(3199, numPartitions=1)
    blobs = scatter(rows, lambda batches: map(pa.table, batches), by="id", below=3199, size=3199)
    tasks = gather(blobs, describe, pa.schema({"rows": pa.int64(), "ordered": pa.bool_()}), partitions=8).collect()
    assert sorted(task.rows for task in tasks) == [399] + [400] * 7
    assert all(task.ordered for task in tasks)
