#!lua flags=no-writes
-- For each rank in the order of arrival: the document's date, and the bytes of its title and text.
if not format then
  return no_stream()
end
return read_rows(1, function(rank)
  local digest = redis.call('ZRANGE', arrivals, rank, rank)[1]
  local packed = digest and part_of(documents, digest)
  if packed then
    local fields = cjson.decode(packed)
    local date = fields.published_at ~= cjson.null and fields.published_at
    local record = shelved_document(digest)
    return {date, #fields.title + (record and #record[texts] or redis.call('HSTRLEN', texts, digest))}, #packed
  end
end)
