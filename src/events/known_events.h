/*
 * The events whose names and layouts are built in, because traces do not describe them.
 *
 * A layout is a list of NAME:TYPE, split at spaces; layout.c has the types. The name _ is padding.
 * After the type may come, in this order:
 *
 *     .SHIFT.BITS     part of the integer, which the next field reads again
 *     [4] [Count] []  an array: of that many, of as many as an earlier field says, or to the end
 *     (4) (Size)      the length of text or bytes, likewise
 *     =Map            named values, from the maps in layout.c
 */
#ifndef STACKDIVE_EVENTS_KNOWN_EVENTS_H
#define STACKDIVE_EVENTS_KNOWN_EVENTS_H

#include "events/event.h"
#include "events/schema.h"

struct known_event {
    uint16_t id; /* the hook id, in the kernel; the opcode, in a classic provider */
    uint8_t opcode; /* only for nettrace, which leaves it out */
    uint8_t since_version; /* rows of one id are in rising order of this */
    const char *name, *layout; /* either may be NULL */
};

struct known_events {
    const struct known_event *items;
    size_t count;
};

extern const struct known_events kernel_events, image_id_events, system_config_events,
    metadata_events, winsat_events;
extern const struct known_events clr_events, clr_rundown_events, clr_private_events;
extern const struct known_events sample_profiler_events, tpl_events, framework_events,
    universal_system_events, universal_events, debugtools_events, powershell_events;

/* Returns NULL when the event is not built in. */
const struct known_event *known_event_of(const struct event_type *type);
/* Returns a word such as "Thread", to name a kernel event that is not built in; or NULL. */
const char *kernel_group_name(uint8_t group);

/* Returns NULL if the layout has a mistake. */
const struct schema *schema_of_layout(struct arena *arena, const char *layout);

#endif
