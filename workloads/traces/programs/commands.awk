# Prints `count` commands for a shop's redis, in its inline form: pages that are cached and replaced, carts that fill
# and are bought, a ranking and a queue of events. It has a generator of its own, so every awk gives the same.
function pick(n) {
    state = state * 48271 % 2147483647
    return state % n
}

BEGIN {
    state = 1
    for (i = 0; i < 300; i++) filler = filler "lorem ipsum "
    for (i = 0; i < count; i++) {
        kind = pick(20)
        if (kind < 7) {
            key = pick(pages)
            print "SET page:" key " \"" substr(filler, 1, 200 + pick(3000)) "\""
        } else if (kind < 11) {
            print "GET page:" pick(pages)
        } else if (kind < 15) {
            key = pick(pages / 10)
            print "HSET cart:" key " part" pick(900) " " 1 + i % 9
        } else if (kind < 16) {
            print "DEL cart:" pick(pages / 10)
        } else if (kind < 18) {
            print "ZINCRBY ranking 1 part" pick(pages / 10)
        } else if (kind < 19 || queued < 1000) {
            queued++
            print "LPUSH events order:" i
        } else {
            queued--
            print "RPOP events"
        }
    }
}
