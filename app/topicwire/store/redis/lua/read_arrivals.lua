#!lua flags=no-writes
-- Digests that arrived after one time and up to another, and the last one's time. A page never ends inside a tie.
local after, last, limit = unpack(ARGV)
local edge = redis.call('ZRANGE', arrivals, '(' .. after, last, 'BYSCORE', 'LIMIT', limit - 1, 1, 'WITHSCORES')[2] or last
return {redis.call('ZRANGE', arrivals, '(' .. after, edge, 'BYSCORE'), edge}
