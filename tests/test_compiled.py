import os
import pickle

import numpy as np
import pytest
from pyspark import cloudpickle

from recolink.release.arrays import find_row
from recolink.tables.words import _count


def test_a_kernel_reaches_a_worker_by_name_and_so_keeps_its_cache():
    sent = cloudpickle.dumps(lambda keys: find_row(keys, 1))
    assert b"recolink.release.arrays" in sent
    assert b"_rebuild" not in sent
    assert pickle.loads(sent).__globals__["find_row"] is find_row


@pytest.mark.skipif(not os.environ.get("NUMBA_BOUNDSCHECK"), reason="scripts/test turns bounds checks on")
def test_bounds_checks_reach_the_kernels_of_spark_workers(spark):
    def one_word_past_the_end(_):
        counts = np.zeros((2, 3), np.uint32)
        _count(np.ones(1, np.int32), np.zeros(1, np.uint8), counts[:1])

    with pytest.raises(Exception, match="IndexError"):
        spark.sparkContext.parallelize([0], 1).foreach(one_word_past_the_end)
