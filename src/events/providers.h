/* Provider names and GUIDs: the well-known ones, and those that an EventSource derives. */
#ifndef STACKDIVE_EVENTS_PROVIDERS_H
#define STACKDIVE_EVENTS_PROVIDERS_H

#include "events/event.h"

/* The GUID that .NET gives an EventSource of this name, in any letter case. */
struct guid provider_guid_of_event_source(const char *name);
/* The GUID of a well-known provider, or else that of an EventSource. */
struct guid provider_guid_of_name(const char *name);
/* NULL unless it is well known. Every kernel group is "Windows Kernel". */
const char *provider_name_of_guid(const struct guid *guid);
enum provider provider_of_guid(const struct guid *guid);

/* The GUID of a kernel group, the high byte of a hook id; zero for an unknown group. */
struct guid kernel_group_guid(uint8_t group);
/* False when the GUID is that of no kernel group. */
bool kernel_group_of_guid(const struct guid *guid, uint8_t *group);

#endif
