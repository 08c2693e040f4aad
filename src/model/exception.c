#include "model/exception.h"

#include <stddef.h>

const char *exception_status_name(enum exception_status status)
{
    static const char *const names[] = {
        "Incomplete", "Caught", "UnmanagedCaught", "Superseded", "UnhandledInFilter",
    };
    return status < EXCEPTION_STATUS_UNKNOWN ? names[status] : NULL;
}
