#include "findings/kinds.h"

/* They are asked in this order, so a kind may look at what those above it have found. */
static const struct finding_kind *const kinds[] = {
    &starvation_kind,  &stuck_kind,      &lock_kind,         &gc_kind,
    &heap_growth_kind, &exceptions_kind, &slow_request_kind, &slow_call_kind,
    &cpu_kind,         &wait_kind,       &jit_kind,          &blind_spot_kind,
};

const struct finding_kind *finding_kind_at(size_t index)
{
    return index < COUNT_OF(kinds) ? kinds[index] : NULL;
}
