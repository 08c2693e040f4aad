#include "events/providers.h"

#include "base/text.h"
#include "base/utf16.h"
#include "events/known_events.h"

#include <sha1.h>
#include <utf8proc.h>

static const struct known_provider {
    const char *name;
    struct guid guid;
    enum provider provider;
    const struct known_events *events;
} providers[] = {
    { "Windows Kernel", GUID(0x9e814aad, 0x3204, 0x11d2, 0x9a82, 0x006008a86939), PROVIDER_KERNEL,
      &kernel_events },
    { "Windows Kernel", GUID(0x9b79ee91, 0xb5fd, 0x41c0, 0xa243, 0x4248e266e9d0), PROVIDER_OTHER,
      &system_config_events },
    { "KernelTraceControl", GUID(0xb3e675d7, 0x2554, 0x4f18, 0x830b, 0x2762732560de),
      PROVIDER_IMAGE_ID, &image_id_events },
    { "KernelTraceControl", GUID(0xbbccf6c1, 0x6cd1, 0x48c4, 0x80ff, 0x839482e37671),
      PROVIDER_OTHER, &metadata_events },
    { "KernelTraceControl", GUID(0xed54dff8, 0xc409, 0x4cf6, 0xbf83, 0x05e1e61a09c4),
      PROVIDER_OTHER, &winsat_events },
    { "Microsoft-Windows-DotNETRuntime", GUID(0xe13c0d23, 0xccbc, 0x4e12, 0x931b, 0xd9cc2eee27e4),
      PROVIDER_CLR, &clr_events },
    { "Microsoft-Windows-DotNETRuntimeRundown",
      GUID(0xa669021c, 0xc450, 0x4609, 0xa035, 0x5af59af4df18), PROVIDER_CLR_RUNDOWN,
      &clr_rundown_events },
    { "Microsoft-Windows-DotNETRuntimePrivate",
      GUID(0x763fd754, 0x7086, 0x4dfe, 0x95eb, 0xc01a46faf4ca), PROVIDER_CLR_PRIVATE,
      &clr_private_events },
    { "Microsoft-DotNETCore-SampleProfiler",
      GUID(0x3c530d44, 0x97ae, 0x513a, 0x1e6d, 0x783e8f8e03a9), PROVIDER_SAMPLE_PROFILER,
      &sample_profiler_events },
    { "Microsoft-DotNETCore-EventPipe", GUID(0x92f528a6, 0xf5b8, 0x5160, 0xa7ee, 0xb33da7739e29),
      PROVIDER_EVENTPIPE, NULL },
    { "System.Threading.Tasks.TplEventSource",
      GUID(0x2e5dba47, 0xa3d2, 0x4d16, 0x8ee0, 0x6671ffdcd7b5), PROVIDER_TPL, &tpl_events },
    { "System.Diagnostics.Eventing.FrameworkEventSource",
      GUID(0x8e9f5090, 0x2d75, 0x4d03, 0x8a81, 0xe5afbf85daf1), PROVIDER_FRAMEWORK,
      &framework_events },
    { "Universal.System", GUID(0x8c107b6c, 0x79f8, 0x5231, 0x4de6, 0x2a0e20a3f562),
      PROVIDER_UNIVERSAL_SYSTEM, &universal_system_events },
    { "Universal.Events", GUID(0xbc5e5d63, 0x9799, 0x5873, 0x33d9, 0xfba8316cef71),
      PROVIDER_UNIVERSAL_EVENTS, &universal_events },
    { "DebugToolsProfiler", GUID(0xc6f30827, 0xdd2d, 0x4fee, 0xad2e, 0xbba0ce6cbd8f),
      PROVIDER_DEBUGTOOLS, &debugtools_events },
    { "Microsoft-Windows-PowerShell", GUID(0xa0c1853b, 0x5c40, 0x4b15, 0x8766, 0x3cf1c58f985a),
      PROVIDER_OTHER, &powershell_events },
    { "PowerShellCore", GUID(0xf90714a8, 0x5509, 0x434a, 0xbf6d, 0xb1624c8a19a2), PROVIDER_OTHER,
      &powershell_events },
    { "Microsoft-Windows-Kernel-EventTracing",
      GUID(0xb675ec37, 0xbdb6, 0x4648, 0xbc92, 0xf3fdc74d3ca2), PROVIDER_OTHER, NULL },
    { "Microsoft-Windows-Kernel-File", GUID(0xedd08927, 0x9cc4, 0x4e65, 0xb970, 0xc2560fb5c289),
      PROVIDER_OTHER, NULL },
    { "Microsoft-Windows-Kernel-Process", GUID(0x22fb2cd6, 0x0e7b, 0x422b, 0xa0c7, 0x2fad1fd0e716),
      PROVIDER_OTHER, NULL },
    { "Microsoft-Windows-HttpService", GUID(0xdd5ef90a, 0x6398, 0x47a4, 0xad34, 0x4dcecdef795f),
      PROVIDER_OTHER, NULL },
    { "Microsoft-Diagnostics-DiagnosticSource",
      GUID(0xadb401e1, 0x5296, 0x51f8, 0xc125, 0x5fda75826144), PROVIDER_OTHER, NULL },
    { "Microsoft-PowerShell-CommandDiscovery",
      GUID(0xea9e8155, 0x5042, 0x5537, 0x0b73, 0x8c0e6b53f398), PROVIDER_OTHER, NULL },
    { "Microsoft-PowerShell-Parser", GUID(0xeba789d9, 0x533b, 0x58d4, 0xcd1f, 0x2e6520e3a9c2),
      PROVIDER_OTHER, NULL },
    { "Microsoft-PowerShell-Runspaces", GUID(0x15d4c170, 0x2f29, 0x5689, 0xa0e2, 0xd95b0c7b4ea0),
      PROVIDER_OTHER, NULL },
    { "Microsoft-Build", GUID(0xd44a2098, 0x821f, 0x5808, 0x4cea, 0x1e24e982ca37), PROVIDER_OTHER,
      NULL },
};

static const struct kernel_group {
    uint8_t group;
    const char *name;
    struct guid guid;
} groups[] = {
    { 0x00, "EventTrace", GUID(0x68fdd900, 0x4a3e, 0x11d1, 0x84f4, 0x0000f80464e3) },
    { 0x01, "DiskIO", GUID(0x3d6fa8d4, 0xfe05, 0x11d0, 0x9dda, 0x00c04fd7ba7c) },
    { 0x02, "Memory", GUID(0x3d6fa8d3, 0xfe05, 0x11d0, 0x9dda, 0x00c04fd7ba7c) },
    { 0x03, "Process", GUID(0x3d6fa8d0, 0xfe05, 0x11d0, 0x9dda, 0x00c04fd7ba7c) },
    { 0x04, "FileIO", GUID(0x90cbdc39, 0x4a3e, 0x11d1, 0x84f4, 0x0000f80464e3) },
    { 0x05, "Thread", GUID(0x3d6fa8d1, 0xfe05, 0x11d0, 0x9dda, 0x00c04fd7ba7c) },
    { 0x06, "TcpIp", GUID(0x9a280ac0, 0xc8e0, 0x11d1, 0x84e2, 0x00c04fb998a2) },
    { 0x08, "UdpIp", GUID(0xbf3a50c5, 0xa9c9, 0x4988, 0xa005, 0x2df0b7c80f80) },
    { 0x09, "Registry", GUID(0xae53722e, 0xc863, 0x11d2, 0x8659, 0x00c04fa321a1) },
    { 0x0B, "SystemConfig", GUID(0x01853a65, 0x418f, 0x4f36, 0xaefc, 0xdc0f1d2fd235) },
    { 0x0F, "PerfInfo", GUID(0xce1dbfb4, 0x137e, 0x4da6, 0x87b0, 0x3f59aa102cbc) },
    { 0x10, "Heap", GUID(0x222962ab, 0x6180, 0x4b88, 0xa825, 0x346b75f2a24a) },
    { 0x11, "Object", GUID(0x89497f50, 0xeffe, 0x4440, 0x8cf2, 0xce6b1cdcaca7) },
    { 0x12, "Power", GUID(0xe43445e0, 0x0903, 0x48c3, 0xb878, 0xff0fccebdd04) },
    { 0x14, "Image", GUID(0x2cb15d1d, 0x5fc1, 0x11d2, 0xabe1, 0x00a0c911f518) },
    { 0x18, "StackWalk", GUID(0xdef2fe46, 0x7bd6, 0x4b80, 0xbd94, 0xf57fe20d0ce3) },
    { 0x1A, "ALPC", GUID(0x45d8cccd, 0x539f, 0x4b72, 0xa8b7, 0x5c683142609a) },
    { 0x1B, "SplitIo", GUID(0xd837ca92, 0x12b9, 0x44a5, 0xad6a, 0x3a65b3578aa8) },
};

/* As in .NET's ToUpperInvariant(), the sharp s, the dotless i and the long s stay as they are. */
static uint32_t upper_case(uint32_t c)
{
    return c == 0xDF || c == 0x131 || c == 0x17F ? c : (uint32_t)utf8proc_toupper((int32_t)c);
}

static void hash_utf16_unit(SHA1_CTX *hash, uint32_t unit)
{
    uint8_t big_endian[] = { (uint8_t)(unit >> 8), (uint8_t)unit };
    SHA1Update(hash, big_endian, sizeof big_endian);
}

struct guid provider_guid_of_event_source(const char *name)
{
    static const uint8_t name_space[] = { 0x48, 0x2C, 0x2D, 0xB2, 0xC3, 0x90, 0x47, 0xC8,
                                          0x87, 0xF8, 0x1A, 0x15, 0xBF, 0xC1, 0x30, 0xFB };
    SHA1_CTX hash;
    SHA1Init(&hash);
    SHA1Update(&hash, name_space, sizeof name_space);
    for (size_t at = 0, size = strlen(name); at < size;) {
        uint32_t character;
        at += utf8_decode(bytes_of(name + at, size - at), &character);
        uint16_t units[2];
        for (size_t i = 0, count = utf16_encode(character, units); i < count; i++)
            hash_utf16_unit(&hash, upper_case(units[i]));
    }

    uint8_t digest[SHA1_DIGEST_LENGTH];
    SHA1Final(digest, &hash);
    struct guid guid;
    memcpy(guid.bytes, digest, sizeof guid.bytes);
    guid.bytes[7] = (uint8_t)((guid.bytes[7] & 0x0F) | 0x50);
    return guid;
}

struct guid provider_guid_of_name(const char *name)
{
    for (size_t index = 0; index < COUNT_OF(providers); index++)
        if (compare_any_case(providers[index].name, name) == 0)
            return providers[index].guid;
    return provider_guid_of_event_source(name);
}

static const struct known_provider *find_provider(const struct guid *guid)
{
    uint8_t group;
    if (kernel_group_of_guid(guid, &group))
        return &providers[0];
    for (size_t index = 0; index < COUNT_OF(providers); index++)
        if (guid_equal(&providers[index].guid, guid))
            return &providers[index];
    return NULL;
}

const char *provider_name_of_guid(const struct guid *guid)
{
    const struct known_provider *known = find_provider(guid);
    return known ? known->name : NULL;
}

enum provider provider_of_guid(const struct guid *guid)
{
    const struct known_provider *known = find_provider(guid);
    return known ? known->provider : PROVIDER_OTHER;
}

static const struct kernel_group *find_group(uint8_t group)
{
    for (size_t index = 0; index < COUNT_OF(groups); index++)
        if (groups[index].group == group)
            return &groups[index];
    return NULL;
}

struct guid kernel_group_guid(uint8_t group)
{
    const struct kernel_group *known = find_group(group);
    return known ? known->guid : (struct guid){ 0 };
}

const char *kernel_group_name(uint8_t group)
{
    const struct kernel_group *known = find_group(group);
    return known ? known->name : NULL;
}

bool kernel_group_of_guid(const struct guid *guid, uint8_t *group)
{
    for (size_t index = 0; index < COUNT_OF(groups); index++) {
        if (guid_equal(&groups[index].guid, guid)) {
            *group = groups[index].group;
            return true;
        }
    }
    return false;
}

const struct known_event *known_event_of(const struct event_type *type)
{
    const struct known_provider *known = find_provider(&type->provider_guid);
    if (!known || !known->events)
        return NULL;

    uint32_t id = known->events == &universal_events ? 0 : type->id;
    for (size_t index = known->events->count; index-- > 0;) {
        const struct known_event *event = &known->events->items[index];
        if (event->id == id && event->since_version <= type->version)
            return event;
    }
    return NULL;
}
