/* The named values of the built-in events. */
#include "events/known_events.h"

/* Names are those of 0, 1, 2 and so on, or of bits 0, 1, 2; a dash stands for one without. */
static const struct {
    const char *name;
    bool is_bits;
    const char *names;
} maps[] = {
    { "GCReason", false,
      "AllocSmall Induced LowMemory Empty AllocLarge OutOfSpaceSOH OutOfSpaceLOH InducedNotForced "
      "Internal InducedLowMemory InducedCompacting LowMemoryHost PMFullGC LowMemoryHostBlocking" },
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

const struct value_map *value_map_named(struct arena *arena, struct bytes name)
{
    for (size_t index = 0; index < COUNT_OF(maps); index++)
        if (bytes_are(name, maps[index].name))
            return parse_map(arena, maps[index].is_bits, maps[index].names);
    return NULL;
}
