"""librdkafka's mock cluster, which speaks Kafka's protocol on loopback. Each of its topics has four partitions."""

import json
from contextlib import closing

PARTITIONS = 4


class MockKafka:
    def __init__(self):
        from confluent_kafka import Producer

        settings = {"test.mock.num.brokers": 1, "message.max.bytes": 4_000_000, "log_level": 3}
        self._producer = Producer(settings)
        (broker,) = self._producer.list_topics(timeout=30).brokers.values()
        self.brokers = f"{broker.host}:{broker.port}"

    def send(self, topic, values, partition=0, **options):
        for value in values:
            body = json.dumps(value) if isinstance(value, dict) else value
            self._producer.produce(topic, body, partition=partition, **options)
        assert self._producer.flush(30) == 0

    def spread(self, topic, values):
        for partition in range(PARTITIONS):
            self.send(topic, values[partition::PARTITIONS], partition)

    def messages(self, topic):
        from confluent_kafka import OFFSET_BEGINNING, TopicPartition

        with self._consumer("reader") as consumer:
            consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in range(PARTITIONS)])
            found, ends = [], set()
            while len(ends) < PARTITIONS:
                message = consumer.poll(30)
                ends.add(message.partition()) if message.error() else found.append(message)
            return found

    def values(self, topic):
        return [json.loads(message.value()) for message in self.messages(topic)]

    def committed(self, group, topic):
        """How many messages of each partition the group has done."""
        from confluent_kafka import TopicPartition

        with self._consumer(group) as consumer:
            offsets = consumer.committed([TopicPartition(topic, number) for number in range(PARTITIONS)], 30)
            return [max(one.offset, 0) for one in offsets]

    def _consumer(self, group):
        from confluent_kafka import Consumer

        settings = {"enable.auto.commit": False, "enable.partition.eof": True, "fetch.wait.max.ms": 10}
        return closing(Consumer({"bootstrap.servers": self.brokers, "group.id": group, **settings}))
