#include "os/clock.h"

#include "os/win32.h"

#define TICKS_PER_SECOND INT64_C(10000000)
#define SECONDS_BEFORE_1970 INT64_C(11644473600)

double steady_clock_ms(void)
{
    LARGE_INTEGER now, per_second;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&per_second);
    return (double)now.QuadPart * 1e3 / (double)per_second.QuadPart;
}

void sleep_ms(int milliseconds)
{
    Sleep((DWORD)milliseconds);
}

struct timespec calendar_now(void)
{
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    int64_t ticks = (int64_t)now.dwHighDateTime << 32 | now.dwLowDateTime;
    return (struct timespec){ ticks / TICKS_PER_SECOND - SECONDS_BEFORE_1970,
                              (long)(ticks % TICKS_PER_SECOND * 100) };
}

/* The C library's gmtime() knows only the years from 1970 to 3000. */
bool calendar_date(int64_t seconds, struct tm *date)
{
    uint64_t ticks = (uint64_t)(seconds + SECONDS_BEFORE_1970) * TICKS_PER_SECOND;
    SYSTEMTIME parts;
    if (!FileTimeToSystemTime(&(FILETIME){ (DWORD)ticks, (DWORD)(ticks >> 32) }, &parts))
        return false;
    *date = (struct tm){ .tm_year = parts.wYear - 1900,
                         .tm_mon = parts.wMonth - 1,
                         .tm_mday = parts.wDay,
                         .tm_wday = parts.wDayOfWeek,
                         .tm_hour = parts.wHour,
                         .tm_min = parts.wMinute,
                         .tm_sec = parts.wSecond };
    return true;
}
