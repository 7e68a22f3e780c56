#!lua flags=no-writes
return journal_after(ARGV[1])
