/* A clock for measuring how long something has taken. */
#ifndef STACKDIVE_OS_CLOCK_H
#define STACKDIVE_OS_CLOCK_H

/* Milliseconds since some fixed moment; setting the system's time does not move it. */
double steady_clock_ms(void);

#endif
