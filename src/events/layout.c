/* Turns the layouts of the built-in tables into schemas. known_events.h has the notation. */
#include "events/known_events.h"

#include <ctype.h>

static const struct {
    const char *name;
    enum wire_type type;
} types[] = {
    /* clang-format off */
    { "i8", WIRE_I8 }, { "u8", WIRE_U8 }, { "i16", WIRE_I16 }, { "u16", WIRE_U16 },
    { "i32", WIRE_I32 }, { "u32", WIRE_U32 }, { "i64", WIRE_I64 }, { "u64", WIRE_U64 },
    { "x32", WIRE_HEX32 }, { "x64", WIRE_HEX64 }, { "var", WIRE_VARUINT }, { "ptr", WIRE_POINTER },
    { "f64", WIRE_F64 }, { "bool", WIRE_BOOL32 }, { "bool8", WIRE_BOOL8 }, { "size", WIRE_SIZE },
    { "wstr", WIRE_TEXT16 }, { "astr", WIRE_TEXT8 }, { "counted", WIRE_COUNTED_TEXT8 },
    { "bytes", WIRE_BYTES }, { "guid", WIRE_GUID }, { "time", WIRE_FILETIME },
    { "user", WIRE_USER_SID }, { "ip4", WIRE_IPV4 }, { "ip6", WIRE_IPV6 }, { "port", WIRE_PORT },
    { "path", WIRE_PATH }, { "key", WIRE_FILE_KEY }, { "file", WIRE_FILE_NAME },
    { "ticks", WIRE_TICKS }, { "since", WIRE_START_TICKS }, { "at", WIRE_TIME_TICKS },
    /* clang-format on */
};

/* Each map lists the names of the values 0, 1, 2 and so on, or of those bits. A dash skips one. */
static const struct {
    const char *name;
    bool is_bits;
    const char *names;
} maps[] = {
    { "GCReason", false,
      "AllocSmall Induced LowMemory Empty AllocLarge OutOfSpaceSOH OutOfSpaceLOH InducedNotForced "
      "Internal InducedLowMemory InducedCompacting LowMemoryHost PMFullGC LowMemoryHostBlocking "
      "BgcTuningSOH BgcTuningLOH BgcStepping InducedAggressive" },
    { "GCType", false, "NonConcurrentGC BackgroundGC ForegroundGC" },
    { "SegmentType", false, "SmallObjectHeap LargeObjectHeap ReadOnlyHeap PinnedObjectHeap" },
    { "AllocationKind", false, "Small Large Pinned" },
    { "SuspendReason", false,
      "SuspendOther SuspendForGC SuspendForAppDomainShutdown SuspendForCodePitching "
      "SuspendForShutdown SuspendForDebugger SuspendForGCPrep SuspendForDebuggerSweep" },
    { "HandleKind", false,
      "WeakShort WeakLong Strong Pinned Variable RefCounted Dependent AsyncPinned SizedRef" },
    { "GlobalMechanisms", true, "Concurrent Compaction Promotion Demotion CardBundles" },
    { "PauseMode", false, "Batch Interactive LowLatency SustainedLowLatency NoGC" },
    { "AdjustmentReason", false,
      "Warmup Initializing RandomMove ClimbingMove ChangePoint Stabilizing Starvation "
      "ThreadTimedOut CooperativeBlocking" },
    { "ExceptionFlags", true, "HasInnerException Nested ReThrown CorruptedState CLSCompliant" },
    { "ContentionFlags", false, "Managed Native" },
    { "WaitSource", false, "Unknown MonitorWait" },
    { "MethodFlags", true,
      "Dynamic Generic HasSharedGenericCode Jitted JitHelper ProfilerRejectedPrecompiledCode "
      "ReadyToRunRejectedPrecompiledCode" },
    { "Tier", false,
      "Unknown MinOptJitted Optimized QuickJitted OptimizedTier1 OptimizedTier1OSR "
      "QuickJittedInstrumented OptimizedTier1Instrumented" },
    { "ModuleFlags", true,
      "DomainNeutral Native Dynamic Manifest IbcOptimized ReadyToRunModule "
      "PartialReadyToRunModule" },
    { "AssemblyFlags", true, "DomainNeutral Dynamic Native Collectible ReadyToRun" },
    { "AppDomainFlags", true, "Default Executable Shared" },
    { "Sku", true, "DesktopClr CoreClr Mono" },
    { "ResolutionStage", false,
      "FindInLoadContext AssemblyLoadContextLoad ApplicationAssemblies "
      "DefaultAssemblyLoadContextFallback ResolveSatelliteAssembly "
      "AssemblyLoadContextResolvingEvent AppDomainAssemblyResolveEvent" },
    { "ResolutionResult", false,
      "Success AssemblyNotFound MismatchedAssemblyName IncompatibleVersion Failure Exception" },
    { "PathSource", false,
      "ApplicationAssemblies AppNativeImagePaths AppPaths PlatformResourceRoots "
      "SatelliteSubdirectory" },
    { "SampleType", false, "Error External Managed" },
    { "WaitBehavior", false, "- Synchronous Asynchronous" },
    { "ProcessFlags", true, "PackageFullName Wow64 Protected" },
    { "WaitMode", false, "NonSwap Swappable" },
    { "ThreadState", false,
      "Initialized Ready Running Standby Terminated Wait Transition DeferredReady - "
      "WaitingForProcessInSwap" },
    { "WaitReason", false,
      "Executive FreePage PageIn PoolAllocation DelayExecution Suspended UserRequest WrExecutive "
      "WrFreePage WrPageIn WrPoolAllocation WrDelayExecution WrSuspended WrUserRequest WrEventPair "
      "WrQueue WrLpcReceive WrLpcReply WrVirtualMemory WrPageOut WrRendezvous WrKeyedEvent "
      "WrTerminated WrProcessInSwap WrCpuRateControl WrCalloutStack WrKernel WrResource WrPushLock "
      "WrMutex WrQuantumEnd WrDispatchInt WrPreempted WrYieldExecution WrFastMutex WrGuardedMutex "
      "WrRundown WrAlertByThreadId WrDeferredPreempt WrPhysicalFault WrIoRing WrMdlCache WrRcu" },
    { "AdjustReason", false, "None Unwait Boost" },
    { "ReadyFlags", true, "ReadiedFromDPC KernelSwappedOut ProcessSwappedOut" },
    { "IoPriority", false, "Notset Verylow Low Normal High Critical" },
    { "Disposition", false, "Supersede Open Create OpenIf Overwrite OverwriteIf" },
    { "Share", true, "Read Write Delete" },
};

static const struct value_map *parse_map(struct arena *arena, bool is_bits, const char *names)
{
    size_t most = 1;
    for (const char *space = strchr(names, ' '); space; space = strchr(space + 1, ' '))
        most++;

    struct value_name *entries = arena_allocate(arena, most, sizeof *entries);
    struct value_map *map = arena_allocate(arena, 1, sizeof *map);
    *map = (struct value_map){ .is_bits = is_bits, .entries = entries };
    for (unsigned position = 0; position < most; position++) {
        struct bytes name = bytes_of(names, strcspn(names, " "));
        uint64_t value = is_bits ? UINT64_C(1) << position : position;
        if (!bytes_are(name, "-"))
            entries[map->count++] = (struct value_name){ value, arena_copy(arena, name) };
        names += name.size + 1;
    }
    return map;
}

/* Returns NULL when there is no such map. */
static const struct value_map *value_map_named(struct arena *arena, struct bytes name)
{
    for (size_t index = 0; index < COUNT_OF(maps); index++)
        if (bytes_are(name, maps[index].name))
            return parse_map(arena, maps[index].is_bits, maps[index].names);
    return NULL;
}

static struct bytes take_word(const char **text)
{
    const char *start = *text;
    while (isalnum((unsigned char)**text) || **text == '_')
        ++*text;
    return bytes_of(start, (size_t)(*text - start));
}

static bool take_char(const char **text, char wanted)
{
    if (**text != wanted)
        return false;
    ++*text;
    return true;
}

static uint32_t take_number(const char **text)
{
    return (uint32_t)strtoul((const char *)take_word(text).data, NULL, 10);
}

static struct extent take_extent(struct schema_builder *builder, const char **text, char closer)
{
    struct extent extent = { EXTENT_REST, 0 };
    if (isdigit((unsigned char)**text))
        extent = (struct extent){ EXTENT_FIXED, take_number(text) };
    else if (**text != closer)
        extent = schema_extent_of(builder, schema_find(builder, take_word(text)));
    builder->failed |= !take_char(text, closer);
    return extent;
}

static enum wire_type type_named(struct bytes name)
{
    for (size_t index = 0; index < COUNT_OF(types); index++)
        if (bytes_are(name, types[index].name))
            return types[index].type;
    return WIRE_UNKNOWN;
}

static void take_field(struct schema_builder *builder, const char **text)
{
    struct schema_field field = { 0 };
    struct bytes name = take_word(text);
    if (!bytes_are(name, "_"))
        field.name = arena_copy(builder->arena, name);
    if (take_char(text, ':'))
        field.type = type_named(take_word(text));
    if (take_char(text, '.'))
        field.shift = (uint8_t)take_number(text);
    if (take_char(text, '.'))
        field.bits = (uint8_t)take_number(text);
    if (take_char(text, '['))
        field.count = take_extent(builder, text, ']');
    if (take_char(text, '('))
        field.length = take_extent(builder, text, ')');
    if (take_char(text, '=')) {
        field.map = value_map_named(builder->arena, take_word(text));
        builder->failed |= !field.map;
    }
    builder->failed |= field.type == WIRE_UNKNOWN || (**text && !take_char(text, ' '));
    schema_add(builder, field);
}

const struct schema *schema_of_layout(struct arena *arena, const char *layout)
{
    struct schema_builder builder = { .arena = arena, .may_end_early = true };
    while (*layout && !builder.failed)
        take_field(&builder, &layout);
    return schema_finish(&builder);
}
