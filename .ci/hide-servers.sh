# For `source`. Hides every installed or fetched server, as on a newcomer's machine. It writes under $scratch.

# Each folder of PATH that has a server is replaced by links to its other programs.
path=
IFS=: read -ra folders <<<"$PATH"
for folder in "${folders[@]}"; do
    if [ -e "$folder/redis-server" ] || [ -e "$folder/valkey-server" ]; then
        links=$(mktemp -d -p "$scratch")
        ln -s "$folder"/* "$links"
        rm -f "$links"/redis-* "$links"/valkey-*
        folder=$links
    fi
    path+=${path:+:}$folder
done
export PATH=$path XDG_CACHE_HOME=$scratch/cache
