/* A model of how marking by work stealing ends: pool.c, with the job of tracing_loop.c. Each step here is one
 * sequentially consistent operation there. A worker's deque stands for all that it puts up for others.
 *
 * When gc_pool_run returns, every object must have been scanned and no helper may be in the job; and it must
 * return. Each of these macros plants a fault that spin has to find:
 *
 *   LEAVES_ITS_DEQUE    a worker goes idle without taking back what nobody stole
 *   JOINS_A_DEAD_JOB    a helper counts itself in though nobody else is
 *   SLEEPS_UNAWARE      a worker does not look for news after saying that it sleeps
 */
#ifndef WORKERS
#define WORKERS 3
#endif
#ifndef JOBS
#define JOBS 2
#endif
/* Objects with two children, in all the jobs together. Each one more makes ten times the states. */
#ifndef FORKS
#define FORKS 1
#endif

byte busy, offers, deque[WORKERS], bell[WORKERS];
bool sleeps[WORKERS];
byte grey, forks = FORKS, working;
bool job_is_open;

#define HAS_NEWS (offers != heard || (_pid == 0 && busy == 0))

inline wake(whom) {
    if
    :: atomic { sleeps[whom] -> sleeps[whom] = false }; bell[whom]++
    :: else
    fi
}

/* Whether it wakes anyone depends on counts that may be out of date, so here it wakes any one, or none. */
inline offer() {
    offers++;
    atomic { select(other : 0 .. WORKERS) };
    if
    :: other < WORKERS -> wake(other)
    :: else
    fi;
    other = 0
}

inline mark() {
    atomic { assert(job_is_open); working++ };
    do
    :: atomic { stack > 0 -> stack--; grey-- }
    :: atomic { stack > 0 && forks > 0 -> forks--; grey++; deque[_pid]++ }; offer()
    :: stack == 0 ->
#ifdef LEAVES_ITS_DEQUE
        other = 1;
#endif
        /* Its own deque first, and then one look at each of the others. */
        do
        :: atomic {
            other < WORKERS && stack == 0 ->
            if
            :: deque[(_pid + other) % WORKERS] > 0 -> deque[(_pid + other) % WORKERS]--; stack++
            :: else -> other++
            fi
           }
        :: else -> break
        od;
        atomic {
            other = 0;
            if
            :: stack == 0 -> working--; break
            :: else
            fi
        }
    od
}

inline work_and_leave() {
    mark();
    if
    :: atomic { busy == 1 && _pid != 0 -> busy-- }; wake(0)
    :: atomic { busy > 1 || _pid == 0 -> busy-- }
    fi
}

inline join_if_running() {
    if
#ifdef JOINS_A_DEAD_JOB
    :: busy > 0 -> busy++; work_and_leave()
#else
    :: atomic { busy > 0 -> busy++ }; work_and_leave()
#endif
    :: busy == 0
    fi
}

/* It may go to sleep though there is news, since that can come just after its last spin. */
inline announce_sleep() {
    if
    :: HAS_NEWS -> goto awake
    :: sleeps[_pid] = true
    fi;
#ifndef SLEEPS_UNAWARE
    if
    :: HAS_NEWS ->
        if
        :: atomic { sleeps[_pid] -> sleeps[_pid] = false; goto awake }
        :: else
        fi
    :: else
    fi
#endif
}

active proctype collector() {
    byte stack, other, heard, job;
    for (job : 1 .. JOBS) {
        atomic { job_is_open = true; grey = 1; stack = 1; heard = offers };
        busy = 1;
        work_and_leave();
        do
        :: busy == 0 -> break
        :: else ->
            announce_sleep();
            atomic { bell[0] > 0 -> bell[0]-- };
awake:      heard = offers;
            join_if_running()
        od;
        atomic { assert(grey == 0 && working == 0); job_is_open = false }
    }
}

active [WORKERS - 1] proctype helper() {
    byte stack, other, heard;
    do
    :: announce_sleep();
end:    atomic { bell[_pid] > 0 -> bell[_pid]-- };
awake:  heard = offers;
        join_if_running()
    od
}
