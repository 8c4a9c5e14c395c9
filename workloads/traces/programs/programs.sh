# shellcheck shell=sh
# The programs behind the shipped traces, and php for the benchmarks.
# Set `programs` to this folder, and work in an empty one.
# They get fixed seeds and a bare environment, so that a capture repeats and holds nothing of this machine.
: "${programs:?}"

# make_input NAME
make_input() {
    case $1 in
    python3) cp "$programs/python3.py" . ;;
    lua) cp "$programs/lua.lua" . ;;
    php) cp "$programs/php.php" . ;;
    clang) cp "$programs/ledger.cc" . ;;
    redis) awk -v count=60000 -v pages=12000 -f "$programs/commands.awk" >commands.txt ;;
    jq)
        cp "$programs/jq.jq" .
        awk -v format=json -v count=1500 -v seed=1 -f "$programs/orders.awk" >orders.json
        ;;
    xmllint)
        for seed in $(seq 24); do
            awk -v format=xml -v count=$((550 + seed * 7 % 12 * 60)) -v seed="$seed" \
                -f "$programs/orders.awk" >"orders-$((100 + seed)).xml"
        done
        ;;
    sqlite3) awk -v count=3000 -f "$programs/statements.awk" | cat "$programs/sqlite3.sql" - >shop.sql ;;
    *)
        echo "no program is named '$1'; choose from python3, jq, xmllint, sqlite3, lua, clang, redis, php" >&2
        return 2
        ;;
    esac
}

# serve_commands WRAPPER...: runs a redis that listens only on a socket in this folder, loads it and stops it.
serve_commands() {
    "$@" redis-server --port 0 --unixsocket redis.socket --save '' &
    server=$!
    until redis-cli -s redis.socket ping >/dev/null 2>&1; do
        kill -0 "$server" || return
        sleep 0.1
    done
    redis-cli -s redis.socket --pipe <commands.txt
    redis-cli -s redis.socket shutdown nosave
    wait "$server"
}

# run_program NAME [WRAPPER...]: WRAPPER is put before the program's command.
run_program() {
    program_name=$1
    shift
    set -- env -i PATH=/usr/bin:/bin HOME=. PYTHONMALLOC=malloc PYTHONHASHSEED=0 USE_ZEND_ALLOC=0 "$@"
    case $program_name in
    python3) "$@" python3 -S -B python3.py ;;
    lua) "$@" lua5.4 lua.lua ;;
    jq) "$@" jq -c -f jq.jq orders.json ;;
    xmllint) "$@" xmllint --xpath 'sum(//order[@month > 6]/line[price > 250]/@quantity)' orders-*.xml ;;
    sqlite3) "$@" sqlite3 -batch -init /dev/null :memory: <shop.sql ;;
    php) "$@" php php.php ;;
    clang) "$@" clang++ -std=c++17 -O2 -c -o ledger.o ledger.cc ;;
    redis) serve_commands "$@" ;;
    esac >/dev/null
}

# ignored_words NAME: capture's option, or nothing. Lua chains all its objects through their first word.
ignored_words() {
    if [ "$1" = lua ]; then echo --ignore-words=0; fi
}

# command_of NAME
command_of() {
    case $1 in
    lua) echo lua5.4 ;;
    clang) echo clang++ ;;
    redis) echo redis-server ;;
    *) echo "$1" ;;
    esac
}
