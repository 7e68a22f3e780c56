#!lua flags=allow-oom
-- Changes a webhook only if its secret is still the one that was read, so that two rotations cannot lose one.
local id, was_secret, changes = unpack(ARGV)
local record = redis.call('HGET', webhooks, id)
return record and cjson.decode(record).secret == was_secret and edit_record('webhooks', id, changes) and true
