#include "os/clock.h"

#include <poll.h>

double steady_clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

void sleep_ms(int milliseconds)
{
    poll(NULL, 0, milliseconds);
}

struct timespec calendar_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now;
}

bool calendar_date(int64_t seconds, struct tm *date)
{
    return gmtime_r(&(time_t){ (time_t)seconds }, date) != NULL;
}
