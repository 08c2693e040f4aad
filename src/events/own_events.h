/* The events that stackdive adds to a recording of its own. */
#ifndef STACKDIVE_EVENTS_OWN_EVENTS_H
#define STACKDIVE_EVENTS_OWN_EVENTS_H

#define OWN_PROVIDER "Stackdive"

enum own_event {
    /*
     * The u64 id of a thread, and three u64 of nanoseconds: on a CPU, waiting for one, and the
     * interval up to the event that holds both. Then the thread's name. A thread gets one whenever
     * it has run, and about once a second if it has not.
     */
    OWN_THREAD_CPU = 1,
    /* The runtime's stream broke off here. The text says why. */
    OWN_CUT,
    /* The sampler ran for u64 nanoseconds from here. A trace with these has no samples elsewhere.
     */
    OWN_BURST,
    /* The type, the message and the throwing method of an exception, as a dying runtime printed it.
     */
    OWN_FATAL_EXCEPTION,
};

#endif
