from recolink.sources.repeated_ids import MAX_IDS, IdCounts


def counted(*tasks):
    total = IdCounts()
    for ids in tasks:
        one = IdCounts()
        one.count(map(str, ids))
        total.add(one)
    return total


def test_repeats_are_counted_within_and_across_tasks():
    assert counted([1, 2], [3]).warning() is None
    assert counted([7, 1, 7], [2, 7]).warning().startswith("repeated ids: 2, such as '7'")


def test_past_the_limit_the_count_is_an_estimate():
    total = counted(range(100_000), range(95_000, 105_000))
    assert len(total.seen) <= MAX_IDS
    assert 4500 < int(total.warning().split()[3].replace(",", "")) < 5500
    assert counted(range(100_000), range(100_000, 105_000)).warning() is None
