/* Calling, waking and ending the background thread (background.c).
 *
 * Two mutators each claim the baton, leave work and release it. Nobody helps, so the work must get done by the
 * thread, which is then ended. A lost wake-up shows as an invalid end state.
 *
 * Each of these macros plants a fault:
 *   SLEEPS_WITHOUT_LOOKING  the thread does not look for a call again after it has said that it sleeps
 *   WAKES_TOO_EARLY         a mutator looks whether to wake it before it has ceased to be a claimant
 *   FORGETS_ITS_WORK        the thread gives way to a claimant without calling itself
 */
byte claimants, alarm, slices, finished;
bool baton, is_called, sleeps, must_end;

inline lock() {
    atomic { !baton -> baton = true }
}

/* The two loads of may_work, and then the exchange. */
inline take_sleeper(took) {
    took = is_called;
    took = took && claimants == 0;
    if
    :: took -> d_step { took = sleeps; sleeps = false }
    :: else
    fi
}

inline wake_if_called() {
    take_sleeper(wakes);
    d_step { alarm = alarm + wakes; wakes = false }
}

inline claim() {
    claimants++;
    lock()
}

inline release() {
    baton = false;
#ifdef WAKES_TOO_EARLY
    wake_if_called();
    claimants--
#else
    claimants--;
    wake_if_called()
#endif
}

active proctype thread() {
    bool stays_up;
    do
    :: if
       :: is_called && claimants == 0
       :: sleeps = true;
#ifndef SLEEPS_WITHOUT_LOOKING
          take_sleeper(stays_up);
#endif
          if
          :: stays_up -> stays_up = false
          :: else -> atomic { alarm > 0 -> alarm-- }
          fi
       fi;
       lock();
       if
       :: must_end -> break
       :: d_step { !must_end && is_called -> is_called = false };
          do
          :: slices == 0 -> break
          :: slices > 0 ->
             slices--;
             if
             :: slices > 0 && claimants > 0 ->
#ifndef FORGETS_ITS_WORK
                is_called = true;
#endif
                break
             :: else
             fi
          od
       :: else
       fi;
       baton = false
    od
}

/* The first assigns work. The second only looks, as a census does. */
active [2] proctype mutator() {
    bool wakes;
    claim();
    if
    :: _pid == 1 -> slices = 2; is_called = true
    :: else
    fi;
    release();
    finished++;
    if
    :: _pid == 1 ->
       finished == 2 && slices == 0;
       claim();
       must_end = true;
       is_called = true;
       release()
    :: else
    fi
}
