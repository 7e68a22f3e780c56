#!/bin/sh
# Starts Valkey or Redis, after dropping a last write that a power cut left unfinished. Compose uses it too.
# Run it in the data folder, with the server's command: sh start-valkey.sh valkey-server --aof-load-truncated no ...
set -eu

# A file system may record a file's new size before its data, which then reads as zeros.
drop_trailing_zeros() {
    while
        zeros=$(tail -c 65536 "$file" | od -An -v -tu1 |
            awk '{ for (i = 1; i <= NF; i++) run = ($i == 0) ? run + 1 : 0 } END { print run + 0 }')
        [ "$zeros" -gt 0 ]
    do
        echo "Dropping $zeros zero bytes from the end of $file."
        dd if=/dev/null of="$file" bs=1 seek=$(($(wc -c <"$file") - zeros)) 2>/dev/null
    done
}

# Only the server tells a torn end from other damage. That is left to an operator: the checker would drop all after it.
is_torn() {
    ! "$checker" "$newest" >/dev/null &&
        "$@" | grep -q "Unexpected end of file reading the append only file ${file##*/}"
}

checker=${1%server}check-aof
manifest=appendonlydir/appendonly.aof.manifest
# Lists the newest part alone. With the real manifest, Valkey 9.1's checker takes a binary base file for a damaged one.
# With none, Redis 7.0's takes the part itself for a manifest if a line of some article begins with "file".
newest=appendonlydir/newest.manifest
if [ -f "$manifest" ]; then
    file=appendonlydir/$(awk '/ type i/ { name = $2 } END { print name }' "$manifest")
    if [ -f "$file" ]; then
        drop_trailing_zeros
        echo "file ${file##*/} seq 1 type i" >"$newest"
        if is_torn "$@"; then
            echo "The last write to $file was cut short. Dropping it."
            echo y | "$checker" --fix "$newest"
        fi
        rm "$newest"
    fi
fi
exec "$@"
