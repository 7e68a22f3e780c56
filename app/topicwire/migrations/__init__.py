"""All that knows how releases 0.1.0 and 0.2.0 stored documents and topics. It runs once for each stream."""
