/* The list of the kinds of finding. */
#ifndef STACKDIVE_FINDINGS_KINDS_H
#define STACKDIVE_FINDINGS_KINDS_H

#include "findings/finding.h"

extern const struct finding_kind stuck_kind, starvation_kind, lock_kind, cpu_kind, wait_kind,
    gc_kind, heap_growth_kind, exceptions_kind, slow_request_kind, slow_call_kind, jit_kind,
    blind_spot_kind;

/* Returns NULL past the end of the list. */
const struct finding_kind *finding_kind_at(size_t index);

#endif
