/*
 * What the analyses keep of the events that matter to them. A stack may arrive long after its
 * event, and its names at the end of the file, so an analysis takes notes during a pass and turns
 * them into samples afterwards, in the same order.
 */
#ifndef STACKDIVE_ANALYSIS_NOTES_H
#define STACKDIVE_ANALYSIS_NOTES_H

#include "decode/record.h"

#define CPU_MASK 0x7FFFU

struct note {
    double time_ms;
    uint32_t thread; /* or NONE */
    uint32_t raw_stack; /* its event's stack, or NONE */
    unsigned cpu : 15;
    bool needs_stack : 1; /* it is dropped if no stack comes */
    uint8_t job;

    /* The analysis may use these as it likes. */
    uint8_t kind; /* starts as the record's kind */
    uint32_t detail; /* starts as NONE */
    union {
        double number;
        uint64_t id;
    };
};

struct notes {
    ARRAY(struct note) list;
};

#endif
