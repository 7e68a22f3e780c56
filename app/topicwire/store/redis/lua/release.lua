#!lua flags=allow-oom
unlock(ARGV[1])
