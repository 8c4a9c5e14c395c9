/* world.c, for spin: threads attach, allocate, collect, poll, leave, enter and detach, in any order and for ever.
 * Each atomic block is a stretch under the mutex. A signal wakes any one sleeper and is lost if there is none,
 * so a missed wake-up shows as a deadlock. A thread that has left may stay away, and one that is detached may
 * end; no collection may wait for either.
 *
 * The macros in capitals plant faults. */
#define THREADS 3

mtype = { runs, stopping, stopped, awake, on_owed, on_this_round, on_all_are_safe, on_resumed };

mtype state = runs;
mtype sleep[THREADS] = awake;
bool is_locked, holder_is_mutator;
byte running, parked, waiters, waiters_owed;
bool is_owed[THREADS], is_waiting[THREADS]; /* in place of the numbers of rounds */
bool is_parked[THREADS];                    /* in place of the count of stops */
bool uses_heap[THREADS];                    /* what the protocol is for */

#define all_are_safe (running == holder_is_mutator)
#define each(i) for (i : 0 .. THREADS - 1)

inline sleep_on(condition) {
    sleep[_pid] = condition;
    sleep[_pid] == awake
}

inline signal(condition) {
    if
    :: sleep[0] == condition -> sleep[0] = awake
    :: sleep[1] == condition -> sleep[1] = awake
    :: sleep[2] == condition -> sleep[2] = awake
    :: else
    fi
}

inline become_safe() {
    assert(running > 0);
    running--;
    uses_heap[_pid] = false;
    if
    :: state == stopping && all_are_safe -> signal(on_all_are_safe)
    :: else
    fi
}

inline become_running() {
    assert(state != stopped);
    uses_heap[_pid] = true
}

inline lock(is_mutator) {
    atomic {
        waits = is_locked || waiters_owed > 0;
        if
        :: waits ->
            waiters++;
            is_waiting[_pid] = true;
#ifndef WAITS_FOR_THE_LOCK_RUNNING
            if
            :: is_mutator -> become_safe()
            :: else
            fi
#endif
        :: else -> is_locked = true; holder_is_mutator = is_mutator
        fi
    }
    /* The listener is told here, without the mutex. */
    atomic {
        if
        :: waits ->
            do
            :: is_owed[_pid] && is_locked -> sleep_on(on_owed)
            :: !is_owed[_pid] && (is_locked || waiters_owed > 0) -> sleep_on(on_this_round)
            :: else -> break
            od;
            waiters--;
            waiters_owed = waiters_owed - is_owed[_pid];
            is_owed[_pid] = false;
            is_waiting[_pid] = false;
#ifndef WAITS_FOR_THE_LOCK_RUNNING
            if
            :: is_mutator -> running++; become_running()
            :: else
            fi;
#endif
            is_locked = true;
            holder_is_mutator = is_mutator;
            waits = false
        :: else
        fi
    }
}

inline unlock() {
    atomic {
        if
        :: waiters_owed == 0 -> /* after some kinds of work */
            waiters_owed = waiters;
            each(i) {
                is_owed[i] = is_waiting[i];
                if
                :: sleep[i] == on_this_round -> sleep[i] = on_owed
                :: else
                fi
            }
            i = 0
        :: skip
        fi;
        holder_is_mutator = false;
        is_locked = false;
        if
#ifndef WAKES_THE_WRONG_ROUND
        :: waiters_owed > 0 -> signal(on_owed)
#endif
        :: else -> signal(on_this_round)
        fi
    }
}

inline collect() {
    atomic {
        state = stopping;
        do
        :: !all_are_safe -> sleep_on(on_all_are_safe)
        :: else -> break
        od;
        state = stopped
    }
    atomic {
        each(i) { assert(i == _pid || !uses_heap[i]) }
        state = runs;
        running = running + parked;
        parked = 0;
        each(i) { is_parked[i] = false }
        i = 0
    }
    /* The broadcast comes after the mutex is dropped. */
    atomic {
        each(i) {
            if
            :: sleep[i] == on_resumed -> sleep[i] = awake
            :: else
            fi
        }
        i = 0
    }
}

inline park() {
    parked++;
    is_parked[_pid] = true
}

inline await_resumption() {
    atomic {
        do
        :: is_parked[_pid] -> sleep_on(on_resumed)
        :: else -> break
        od;
        become_running()
    }
}

active [THREADS] proctype thread() {
    bool waits;
    byte i;
detached:
    if
    :: goto done
    :: skip
    fi;
    lock(false);
    atomic { running++; holder_is_mutator = true; become_running() }
    unlock();
attached:
    if
    /* gc_poll, which sees a stop sooner or later. The stop may be over before the mutex is taken. */
    :: state != runs ->
        atomic {
            if
            :: state != runs -> become_safe(); park()
            :: else
            fi
        }
    /* A slow path, which may collect; or detaching. */
    :: lock(true);
        if
        :: collect()
        :: skip
        :: atomic { running--; holder_is_mutator = false; uses_heap[_pid] = false }
        fi;
        unlock();
        if
        :: uses_heap[_pid] -> goto attached
        :: else -> goto detached
        fi
    /* gc_mutator_leave, and gc_mutator_enter. */
    :: atomic {
#ifdef LEAVES_SILENTLY
            running--;
            uses_heap[_pid] = false
#else
            become_safe()
#endif
        }
        if
        :: goto done
        :: skip
        fi;
        atomic {
            if
#ifndef ENTERS_DURING_A_STOP
            :: state != runs -> park()
#endif
            :: else -> running++
            fi
        }
    fi;
    await_resumption();
    goto attached;
done:
    skip
}
