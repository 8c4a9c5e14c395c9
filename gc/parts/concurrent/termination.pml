/* The end of concurrent marking: barriers' buffers and the ring against the marker (cycle.c, barrier_log.c).
 *
 * The snapshot has been taken, of a list of OBJECTS whose head is grey. Two mutators move references into
 * their roots, which are never scanned again, and cut the list behind them. One takes steps, and one may detach.
 * When marking ends, no object of the snapshot may be white.
 *
 * Each of these macros plants a fault:
 *   FORGETS_BUFFERS     a step does not read the mutators' own buffers
 *   TRUSTS_THE_MARKER   it does not read the ring, since the marker has run dry
 *   SKIPS_THE_BATON     it does not wait for the marker's slice to end
 *   SKIPS_THE_STOP      it does not wait for the other mutator's safepoint
 *   DETACH_DROPS_BUFFER a mutator detaches without flushing
 */
#define OBJECTS 3
#define MUTATORS 2
#define RING 1
#define NULL 0
#define BIT(object) (1 << (object))

byte slot[OBJECTS + 1];
byte white = 12, grey = 2; /* a bit for each object, from 1 */

/* A buffer holds one entry, and is flushed when a second comes. */
byte buffer[MUTATORS];
byte ring[RING];
byte added, read;

bool baton, is_stopping, has_ended;
bool is_safe[MUTATORS], has_detached[MUTATORS];

inline shade(object) {
    if
    :: white & BIT(object) -> white = white & ~BIT(object); grey = grey | BIT(object)
    :: else
    fi
}

inline claim() {
    atomic { !baton -> baton = true }
}

inline read_ring() {
    do
    :: d_step { ring[read % RING] != NULL -> shade(ring[read % RING]); ring[read % RING] = NULL }; read++
    :: else -> break
    od;
    skip
}

inline flush() {
    if
    :: d_step { added - read < RING -> place = added % RING; added++ };
       d_step { ring[place] = buffer[me]; buffer[me] = NULL; place = 0 }
    :: added - read == RING ->
       claim();
       d_step { shade(buffer[me]); buffer[me] = NULL; baton = false }
    fi
}

inline pick_grey(object) {
    if
    :: grey & BIT(1) -> object = 1
    :: grey & BIT(2) -> object = 2
    :: grey & BIT(3) -> object = 3
    fi;
    grey = grey & ~BIT(object)
}

inline step() {
    atomic { !is_stopping -> is_stopping = true };
#ifndef SKIPS_THE_STOP
    is_safe[1 - me];
#endif
#ifndef SKIPS_THE_BATON
    claim();
#endif
#ifndef TRUSTS_THE_MARKER
    read_ring();
#endif
    d_step {
#ifndef FORGETS_BUFFERS
        shade(buffer[me]); buffer[me] = NULL;
        if
        :: !has_detached[1 - me] -> shade(buffer[1 - me]); buffer[1 - me] = NULL
        :: else
        fi;
#endif
        if
        :: grey == 0 -> assert(white == 0); has_ended = true
        :: else
        fi;
#ifndef SKIPS_THE_BATON
        baton = false;
#endif
        is_stopping = false
    }
}

proctype mutator(byte me) {
    byte root = 1, old, place;
    do
    :: atomic { is_stopping -> is_safe[me] = true };
       atomic { !is_stopping -> is_safe[me] = false }
    :: has_ended -> break
    :: d_step { slot[root] != NULL -> root = slot[root] }
    :: d_step { slot[root] != NULL -> old = slot[root] };
       slot[root] = NULL;
       if
       :: buffer[me] != NULL -> flush()
       :: else
       fi;
       d_step { buffer[me] = old; root = old; old = NULL }
    :: me == 0 -> step()
    :: me == 1 && !is_stopping ->
#ifndef DETACH_DROPS_BUFFER
       if
       :: buffer[me] != NULL -> flush()
       :: else
       fi;
#endif
       break
    od;
    atomic { has_detached[me] = true; is_safe[me] = true; root = 0 }
}

proctype marker() {
    byte object, child;
end:
    do
    :: atomic { !baton && !has_ended && (grey || ring[read % RING] != NULL) -> baton = true };
       read_ring();
       if
       :: atomic { grey -> pick_grey(object) };
          d_step { child = slot[object]; object = 0 };
          d_step { shade(child); child = 0 }
       :: else
       fi;
       baton = false
    od
}

init {
    atomic {
        slot[1] = 2; slot[2] = 3;
        run mutator(0); run mutator(1); run marker()
    }
}
