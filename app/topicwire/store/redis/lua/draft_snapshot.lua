#!lua
-- Adds a chunk to a draft, which vanishes if its writer dies.
redis.call('HSET', extra_key, ARGV[1], ARGV[2])
redis.call('EXPIRE', extra_key, 600)
