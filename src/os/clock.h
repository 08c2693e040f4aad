/* A clock for measuring how long something has taken, and the calendar. */
#ifndef STACKDIVE_OS_CLOCK_H
#define STACKDIVE_OS_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* Milliseconds since some fixed moment; setting the system's time does not move it. */
double steady_clock_ms(void);
void sleep_ms(int milliseconds);

struct timespec calendar_now(void);
/* Takes seconds since 1970 apart, in UTC. Works from the year 1601 on. */
bool calendar_date(int64_t seconds, struct tm *date);

#endif
