#!lua flags=allow-oom
if not format then
  return no_stream()
end
local id = ARGV[1]
if not keep('webhooks', id) then
  return false
end
for _, index in ipairs({retries, deliveries, told}) do
  redis.call('ZREMRANGEBYLEX', index, '(' .. id .. '/', '(' .. id .. '0')
end
return true
