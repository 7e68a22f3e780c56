#!lua flags=no-writes
-- For each rank in the order of arrival: the document's date, and the bytes of its title and text.
if not format then
  return no_stream()
end
return read_rows(1, function(rank)
  local digest = redis.call('ZRANGE', arrivals, rank, rank)[1]
  if digest then
    local packed = redis.call('HGET', documents, digest)
    local fields = cjson.decode(packed)
    local date = fields.published_at ~= cjson.null and fields.published_at
    return {date, #fields.title + redis.call('HSTRLEN', texts, digest)}, #packed
  end
end)
