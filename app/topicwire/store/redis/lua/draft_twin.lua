#!lua flags=allow-oom
-- As draft_snapshot, but even in a full Redis: a twin completes a purge, and frees the older snapshot and the journal.
redis.call('HSET', extra_key, ARGV[1], ARGV[2])
redis.call('EXPIRE', extra_key, 600)
