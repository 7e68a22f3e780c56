#!lua flags=no-writes
if not format then
  return no_stream()
end
local is_known = redis.call('HEXISTS', topics, ARGV[1]) == 1 or redis.call('HEXISTS', shelved_topics, survivor_of(ARGV[1])) == 1
return is_known and family_of(ARGV[1]) or {}
