#!lua flags=no-writes
if not format then
  return no_stream()
end
local function arrival(rank)
  return redis.call('ZRANGE', arrivals, rank, rank, 'WITHSCORES')[2] or false
end
local topic_count = redis.call('HLEN', ranks) + (redis.call('HGET', meta, 'shelved_ranks') or 0) - redis.call('HLEN', survivors)
local document_count = redis.call('HLEN', documents) + redis.call('HLEN', shelved)
return {redis.call('HGETALL', meta), document_count, topic_count, arrival(0), arrival(-1)}
