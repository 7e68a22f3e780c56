#!lua flags=no-writes
return redis.call('HMGET', ARGV[1], 'sequence', 'token', 'chunks', 'checksum')
