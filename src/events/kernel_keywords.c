#include "events/kernel_keywords.h"

#include "base/memory.h"
#include "base/text.h"

#define SECOND_MASK(bits) ((uint64_t)(bits) << 32)

static const struct kernel_request keywords[] = {
    { "ProcessThread", { { 0x0301, 0x0304 }, { 0x0501, 0x0504 } }, 0x3, "processes have no names" },
    { "Loader",
      { { 0x030A, 0x030A }, { 0x1402, 0x1404 } },
      0x4,
      "native frames have no module, so no symbols" },
    { "SampledProfile", { { 0x0F2E, 0x0F2F } }, SECOND_MASK(0x2), "the source cpu is empty" },
    { "CSwitch",
      { { 0x0524, 0x0525 } },
      SECOND_MASK(0x4),
      "waits cannot be seen, so there is no thread-time" },
    { "CompactCSwitch",
      { { 0x0524, 0x0525 } },
      0,
      "waits cannot be seen, so there is no thread-time" },
    { "ReadyThread",
      { { 0x0532, 0x0532 } },
      SECOND_MASK(0x200),
      "nothing says who woke a thread, so there is no ready-thread" },
    { "DPC",
      { { 0x0F42, 0x0F42 }, { 0x0F44, 0x0F45 } },
      SECOND_MASK(0x80),
      "drivers' deferred calls are not timed" },
    { "Interrupt",
      { { 0x0F43, 0x0F43 }, { 0x0F32, 0x0F32 } },
      SECOND_MASK(0x4000),
      "interrupts are not timed" },
    { "DiskIO",
      { { 0x010A, 0x010B }, { 0x010E, 0x010E } },
      0x100,
      "waits for the disk look like any other wait" },
    { "DiskIOInit",
      { { 0x010C, 0x010D }, { 0x010F, 0x010F } },
      0x400,
      "nothing says which code asked for a disk transfer" },
    { "FileIO", { { 0x044C, 0x044C } }, 0x2000000, "file operations have no end or result" },
    { "FileIOInit",
      { { 0x0440, 0x044B }, { 0x044D, 0x044D } },
      0x4000000,
      "nothing says which files were opened, read or written" },
    { "Filename", { { 0x0400, 0x0400 }, { 0x0420, 0x0424 } }, 0x200, "files have no names" },
    { "HardFaults", { { 0x0220, 0x0220 } }, 0x2000, "waits for paging look like any other wait" },
    { "AllFaults", { { 0x020A, 0x020F } }, 0x1000, NULL },
    { "VirtualAllocation", { { 0x0262, 0x0263 } }, 0x4000, NULL },
    { "MemoryInfo", { { 0x0270, 0x0270 } }, 0, NULL },
    { "MemoryInfoWS", { { 0x027D, 0x027D } }, 0, NULL },
    { "NetworkTrace",
      { { 0x0600, 0x06FF }, { 0x0800, 0x08FF } },
      0x10000,
      "waits for the network look like any other wait" },
    { "Registry", { { 0x0900, 0x09FF } }, 0x20000, NULL },
    { "ProcessCounter", { { 0x0320, 0x0321 } }, 0x8, NULL },
    { "SystemCall", { { 0x0F33, 0x0F34 } }, SECOND_MASK(0x40), NULL },
    { "CpuConfig", { { 0x0B0A, 0x0B0A } }, 0, NULL },
    { "Power", { { 0x1200, 0x1238 }, { 0x123B, 0x12FF } }, 0, NULL },
    { "IdleStates", { { 0x1239, 0x123A } }, 0, NULL },
};

static const struct kernel_request stacks[] = {
    { "SampledProfile", { { 0x0F2E, 0x0F2F } }, 0, "samples have no callers, so cpu has no tree" },
    { "CSwitch", { { 0x0524, 0x0525 } }, 0, "thread-time cannot say where a thread waited" },
    { "ReadyThread",
      { { 0x0532, 0x0532 } },
      0,
      "ready-thread cannot say which code woke a thread" },
    { "ProcessCreate", { { 0x0301, 0x0301 } }, 0, NULL },
    { "ProcessDelete", { { 0x0302, 0x0302 } }, 0, NULL },
    { "ThreadCreate", { { 0x0501, 0x0501 } }, 0, NULL },
    { "ThreadDelete", { { 0x0502, 0x0502 } }, 0, NULL },
    { "ThreadDCStart", { { 0x0503, 0x0503 } }, 0, NULL },
    { "ThreadDCEnd", { { 0x0504, 0x0504 } }, 0, NULL },
    { "ImageLoad", { { 0x030A, 0x030A } }, 0, NULL },
    { "ImageUnload", { { 0x1402, 0x1402 } }, 0, NULL },
    { "DiskReadInit", { { 0x010C, 0x010C } }, 0, NULL },
    { "DiskWriteInit", { { 0x010D, 0x010D } }, 0, NULL },
    { "DiskFlushInit", { { 0x010F, 0x010F } }, 0, NULL },
    { "FileCreate", { { 0x0440, 0x0440 } }, 0, NULL },
    { "FileRead", { { 0x0443, 0x0443 } }, 0, NULL },
    { "FileWrite", { { 0x0444, 0x0444 } }, 0, NULL },
    { "HardFault", { { 0x0220, 0x0220 } }, 0, NULL },
    { "VirtualAllocation", { { 0x0262, 0x0262 } }, 0, NULL },
    { "VirtualFree", { { 0x0263, 0x0263 } }, 0, NULL },
    { "SystemCallEnter", { { 0x0F33, 0x0F33 } }, 0, NULL },
};

static const struct kernel_request *find(const struct kernel_request *table, size_t count,
                                         const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (compare_any_case(table[i].name, name) == 0)
            return &table[i];
    return NULL;
}

const struct kernel_request *kernel_keyword_named(const char *name)
{
    return find(keywords, COUNT_OF(keywords), name);
}

const struct kernel_request *kernel_stack_named(const char *name)
{
    return find(stacks, COUNT_OF(stacks), name);
}

const struct kernel_request *kernel_keyword_of_hook(uint32_t hook)
{
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (kernel_request_covers(&keywords[i], hook))
            return &keywords[i];
    return NULL;
}

bool kernel_request_covers(const struct kernel_request *request, uint32_t hook)
{
    for (size_t i = 0; i < HOOK_RANGES; i++)
        if (request->hooks[i].last && hook >= request->hooks[i].first &&
            hook <= request->hooks[i].last)
            return true;
    return false;
}
