"""The bridge between Kafka and a running service. It needs the extra `kafka`."""
