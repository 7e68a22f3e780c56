#!lua flags=no-writes
-- For each document: its id, title, source and URL, and its text if it has no title. Its metadata stays here.
if not format then
  return no_stream()
end
return read_rows(1, function(digest)
  local packed = part_of(documents, digest)
  if packed then
    local fields = cjson.decode(packed)
    -- Python decides what is blank. A title with a visible ASCII character never is.
    local text = not string.find(fields.title, '[!-~]') and part_of(texts, digest)
    local source, url = fields.source ~= cjson.null and fields.source, fields.url ~= cjson.null and fields.url
    return {fields.id, fields.title, source, url, text}, #packed + size_of(text)
  end
end)
