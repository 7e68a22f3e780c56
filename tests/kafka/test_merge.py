import random
from threading import Event
from types import SimpleNamespace

from tests.support.kafka import MockKafka
from tests.support.wire import invented_records


def partitions_of(*lists, is_at_end=True):
    from topicwire.kafka.arrivals import Arrival
    from topicwire.kafka.merge import Partition

    partitions = [Partition("in", number) for number in range(len(lists))]
    for partition, times in zip(partitions, lists, strict=True):
        for time in times:
            partition.add(Arrival(b"", {}, time=time))
        partition.is_at_end = is_at_end
    return partitions


def taken_from(partitions):
    from topicwire.kafka.merge import take_oldest

    return [arrival.time for _, arrival in take_oldest(partitions, 1000)]


def test_sorted_partitions_come_out_sorted():
    rng = random.Random(0)
    for _ in range(50):
        lists = [sorted(rng.choices(range(100), k=rng.randrange(20))) for _ in range(4)]
        assert taken_from(partitions_of(*lists)) == sorted(time for times in lists for time in times)


def test_nothing_passes_a_partition_that_may_have_older_messages():
    assert taken_from(partitions_of([1, 4], [2, 3, 5, 6], is_at_end=False)) == [1, 2, 3, 4]


def test_a_wrong_date_neither_holds_back_its_partition_nor_pulls_it_ahead():
    assert taken_from(partitions_of([9999, 1, 2, 3, 4], [5, 6])) == [9999, 1, 2, 3, 4, 5, 6]
    assert taken_from(partitions_of([7, 8, -9999, 9, 10], [5, 6])) == [5, 6, 7, 8, -9999, 9, 10]


def test_partitions_that_outgrow_their_queues_are_paused_and_lose_nothing(monkeypatch):
    from topicwire.kafka import documents
    from topicwire.kafka.cluster import Cluster

    monkeypatch.setattr(documents, "_QUEUED_BYTES", 400_000)
    kafka, records, posted = MockKafka(), invented_records(600), []
    kafka.spread("in", records)
    poster = SimpleNamespace(default_stream="news", post=posted.extend)
    documents.DocumentConsumer(Cluster(kafka.brokers, print), "group", ["in"], poster).run(Event(), until_end=True)
    assert [one.id for one in posted] == [record["id"] for record in records]
