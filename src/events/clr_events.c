/* The events of the .NET runtime. The misspelt names are the ones that PerfView shows. */
#include "events/known_events.h"

/* clang-format off */
#define CLR "ClrInstanceID:u16"
#define BULK "Index:u32 Count:u32 " CLR
#define MARK "HeapNum:u32 " CLR
#define SAMPLED_ALLOCATION \
    "Address:ptr TypeID:ptr ObjectCountForTypeSample:u32 TotalSizeForTypeSample:u64 " CLR
#define PIN_PLUG "PlugStart:ptr PlugEnd:ptr GapBeforeSize:size " CLR
#define IO_THREADS "IOThreadCount:u32 RetiredIOThreads:u32 " CLR
#define WORKERS "ActiveWorkerThreadCount:u32 RetiredWorkerThreadCount:u32 " CLR
#define OVERLAPPED "NativeOverlapped:ptr Overlapped:ptr "
#define STACK_WALK CLR " _:u16 FrameCount:u32 Frames:ptr[FrameCount]"
#define THREAD "ManagedThreadID:x64 AppDomainID:x64 Flags:u32 ManagedThreadIndex:u32 " \
    "OSThreadID:u32 " CLR
#define METHOD_NAMES "MethodNamespace:wstr MethodName:wstr MethodSignature:wstr "
#define METHOD_CODE "MethodID:x64 ModuleID:x64 MethodStartAddress:x64 MethodSize:u32 " \
    "MethodToken:x32 OptimizationTier:u32.7.3=Tier MethodFlags:u32.0.7=MethodFlags _:u32 "
#define METHOD METHOD_CODE CLR " ReJITID:u64"
#define METHOD_VERBOSE METHOD_CODE METHOD_NAMES CLR " ReJITID:u64"
#define IL_MAP "MethodID:x64 ReJITID:u64 MethodExtent:u8 CountOfMapEntries:u16 " \
    "ILOffsets:i32[CountOfMapEntries] NativeOffsets:u32[CountOfMapEntries] " CLR
#define MODULE_PATHS "ModuleFlags:u32=ModuleFlags _:u32 ModuleILPath:wstr ModuleNativePath:wstr " CLR
#define DOMAIN_MODULE "ModuleID:x64 AssemblyID:x64 AppDomainID:x64 " MODULE_PATHS
#define MODULE "ModuleID:x64 AssemblyID:x64 " MODULE_PATHS " ManagedPdbSignature:guid " \
    "ManagedPdbAge:u32 ManagedPdbBuildPath:wstr NativePdbSignature:guid NativePdbAge:u32 " \
    "NativePdbBuildPath:wstr"
#define ASSEMBLY_NAME "AssemblyFlags:u32=AssemblyFlags FullyQualifiedAssemblyName:wstr " CLR
#define ASSEMBLY(id, opcode, name) \
    { id, opcode, 0, name, "AssemblyID:x64 AppDomainID:x64 " ASSEMBLY_NAME }, \
    { id, opcode, 1, name, "AssemblyID:x64 AppDomainID:x64 BindingID:x64 " ASSEMBLY_NAME }
#define DOMAIN "AppDomainID:x64 AppDomainFlags:u32=AppDomainFlags AppDomainName:wstr " \
    "AppDomainIndex:u32 " CLR
#define VERIFICATION(what) "VerificationFlags:x32 ErrorCode:x32 " what ":wstr " CLR
#define NAMES_OF(role) role "Namespace:wstr " role "Name:wstr " role "NameSignature:wstr "
#define INLINING NAMES_OF("MethodBeingCompiled") NAMES_OF("Inliner") NAMES_OF("Inlinee")
#define TAIL_CALL NAMES_OF("MethodBeingCompiled") NAMES_OF("Caller") NAMES_OF("Callee") \
    "TailPrefix:bool "
#define INTEROP "ManagedInteropMethodToken:x32 ManagedInteropMethodNamespace:wstr " \
    "ManagedInteropMethodName:wstr ManagedInteropMethodSignature:wstr"
#define RUNTIME CLR " Sku:u16=Sku BclMajorVersion:u16 BclMinorVersion:u16 BclBuildNumber:u16 " \
    "BclQfeNumber:u16 VMMajorVersion:u16 VMMinorVersion:u16 VMBuildNumber:u16 VMQfeNumber:u16 " \
    "StartupFlags:x32 StartupMode:u8 CommandLine:wstr ComObjectGuid:guid RuntimeDllPath:wstr"
#define HANDLER "EntryEIP:x64 MethodID:x64 MethodName:wstr " CLR
#define CODE_SYMBOLS "ModuleId:x64 TotalChunks:u16 ChunkNumber:u16 ChunkLength:u32 " \
    "Chunk:bytes(ChunkLength) " CLR
#define BINDING CLR " AssemblyName:wstr AssemblyPath:wstr RequestingAssembly:wstr " \
    "AssemblyLoadContext:wstr RequestingAssemblyLoadContext:wstr"
#define BOUND "ResultAssemblyName:wstr ResultAssemblyPath:wstr"
#define CHECKPOINT CLR " Name:wstr Timestamp:i64"
#define PHASE "AppDomainID:u32 LoadContextID:u32 FromLoaderCache:u32 DynamicLoad:u32 " \
    "AssemblyCodebase:wstr AssemblyName:wstr " CLR

static const struct known_event runtime[] = {
    { 1, 1, 0, "GC/Start", "Count:u32 Reason:u32=GCReason" },
    { 1, 1, 1, "GC/Start", "Count:u32 Depth:u32 Reason:u32=GCReason Type:u32=GCType " CLR
      " ClientSequenceNumber:u64" },
    { 2, 2, 0, "GC/Stop", "Count:u32 Depth:u16" },
    { 2, 2, 1, "GC/Stop", "Count:u32 Depth:u32 " CLR },
    { 3, 132, 0, "GC/RestartEEStop", CLR },
    { 4, 133, 0, "GC/HeapStats",
      "GenerationSize0:u64 TotalPromotedSize0:u64 GenerationSize1:u64 TotalPromotedSize1:u64 "
      "GenerationSize2:u64 TotalPromotedSize2:u64 GenerationSize3:u64 TotalPromotedSize3:u64 "
      "FinalizationPromotedSize:u64 FinalizationPromotedCount:u64 PinnedObjectCount:u32 "
      "SinkBlockCount:u32 GCHandleCount:u32 " CLR " GenerationSize4:u64 TotalPromotedSize4:u64" },
    { 5, 134, 0, "GC/CreateSegment", "Address:x64 Size:u64 Type:u32=SegmentType " CLR },
    { 6, 135, 0, "GC/FreeSegment", "Address:x64 " CLR },
    { 7, 136, 0, "GC/RestartEEStart", CLR },
    { 8, 137, 0, "GC/SuspendEEStop", CLR },
    { 9, 10, 0, "GC/SuspendEEStart", "Reason:u16=SuspendReason" },
    { 9, 10, 1, "GC/SuspendEEStart", "Reason:u32=SuspendReason Count:i32 " CLR },
    { 10, 11, 0, "GC/AllocationTick",
      "AllocationAmount:u32 AllocationKind:u32=AllocationKind " CLR " AllocationAmount64:u64 "
      "TypeID:ptr TypeName:wstr HeapIndex:u32 Address:ptr ObjectSize:u64" },
    { 11, 12, 0, "GC/CreateConcurrentThread", CLR },
    { 12, 13, 0, "GC/TerminateConcurrentThread", CLR },
    { 13, 15, 0, "GC/FinalizersStop", "Count:u32 " CLR },
    { 14, 19, 0, "GC/FinalizersStart", CLR },
    { 15, 10, 0, "Type/BulkType", "Count:u32 " CLR " TypeID_0:x64 _:bytes(17) TypeName_0:wstr" },
    { 16, 20, 0, "GC/BulkRootEdge", BULK },
    { 17, 21, 0, "GC/BulkRootConditionalWeakTableElementEdge", BULK },
    { 18, 22, 0, "GC/BulkNode", BULK },
    { 19, 23, 0, "GC/BulkEdge", BULK },
    { 20, 24, 0, "GC/SampledObjectAllocation", SAMPLED_ALLOCATION },
    { 21, 25, 0, "GC/BulkSurvivingObjectRanges", BULK },
    { 22, 26, 0, "GC/BulkMovedObjectRanges", BULK },
    { 23, 27, 0, "GC/GenerationRange",
      "Generation:u8 RangeStart:ptr RangeUsedLength:u64 RangeReservedLength:u64 " CLR },
    { 25, 28, 0, "GC/MarkStackRoots", MARK },
    { 26, 29, 0, "GC/MarkFinalizeQueueRoots", MARK },
    { 27, 30, 0, "GC/MarkHandles", MARK },
    { 28, 31, 0, "GC/MarkCards", MARK },
    { 29, 32, 0, "GC/FinalizeObject", "TypeID:ptr ObjectID:ptr " CLR },
    { 30, 33, 0, "GC/SetGCHandle",
      "HandleID:ptr ObjectID:ptr Kind:u32=HandleKind Generation:u32 AppDomainID:x64 " CLR },
    { 31, 34, 0, "GC/DestoryGCHandle", "HandleID:ptr " CLR },
    { 32, 24, 0, "GC/SampledObjectAllocation", SAMPLED_ALLOCATION },
    { 33, 36, 0, "GC/PinObjectAtGCTime",
      "HandleID:ptr ObjectID:ptr ObjectSize:u64 TypeName:wstr " CLR },
    { 34, 37, 0, "GC/PinPlugAtGCTime", PIN_PLUG },
    { 35, 35, 0, "GC/Triggered", "Reason:u32=GCReason " CLR },
    { 36, 38, 0, "GC/BulkRootCCW", "Count:u32 " CLR },
    { 37, 39, 0, "GC/BulkRCW", "Count:u32 " CLR },
    { 38, 40, 0, "GC/BulkRootStaticVar", "Count:u32 AppDomainID:x64 " CLR },
    { 39, 41, 0, "GC/DynamicEvent", "Name:wstr DataSize:u32 Data:bytes(DataSize) " CLR },
    { 44, 1, 0, "IOThreadCreation/Start", IO_THREADS },
    { 45, 2, 0, "IOThreadCreation/Stop", IO_THREADS },
    { 46, 1, 0, "IOThreadRetirement/Start", IO_THREADS },
    { 47, 2, 0, "IOThreadRetirement/Stop", IO_THREADS },
    { 50, 1, 0, "ThreadPoolWorkerThread/Start", WORKERS },
    { 51, 2, 0, "ThreadPoolWorkerThread/Stop", WORKERS },
    { 52, 1, 0, "ThreadPoolWorkerThreadRetirement/Start", WORKERS },
    { 53, 2, 0, "ThreadPoolWorkerThreadRetirement/Stop", WORKERS },
    { 54, 100, 0, "ThreadPoolWorkerThreadAdjustment/Sample", "Throughput:f64 " CLR },
    { 55, 101, 0, "ThreadPoolWorkerThreadAdjustment/Adjustment",
      "AverageThroughput:f64 NewWorkerThreadCount:u32 Reason:u32=AdjustmentReason " CLR },
    { 56, 102, 0, "ThreadPoolWorkerThreadAdjustment/Stats",
      "Duration:f64 Throughput:f64 ThreadWave:f64 ThroughputWave:f64 ThroughputErrorEstimate:f64 "
      "AverageThroughputErrorEstimate:f64 ThroughputRatio:f64 Confidence:f64 "
      "NewControlSetting:f64 NewThreadWaveMagnitude:u16 " CLR },
    { 57, 90, 0, "ThreadPoolWorkerThread/Wait", WORKERS },
    { 58, 0, 0, "YieldProcessorMeasurement", CLR " NsPerYield:f64 EstablishedNsPerYield:f64" },
    { 59, 0, 0, "ThreadPoolMinMaxThreads", "MinWorkerThreads:u16 MaxWorkerThreads:u16 "
      "MinIOCompletionThreads:u16 MaxIOCompletionThreads:u16 " CLR },
    { 60, 1, 0, "ThreadPoolWorkingThreadCount/Start", "Count:u32 " CLR },
    { 61, 11, 0, "ThreadPool/Enqueue", "WorkID:ptr " CLR },
    { 62, 12, 0, "ThreadPool/Dequeue", "WorkID:ptr " CLR },
    { 63, 13, 0, "ThreadPool/IOEnqueue", OVERLAPPED "MultiDequeues:bool " CLR },
    { 64, 14, 0, "ThreadPool/IODequeue", OVERLAPPED CLR },
    { 65, 15, 0, "ThreadPool/IOPack", OVERLAPPED CLR },
    { 70, 11, 0, "Thread/Creating", "ID:ptr " CLR },
    { 71, 12, 0, "Thread/Running", "ID:ptr " CLR },
    { 72, 43, 0, "Method/MethodDetails", "MethodID:x64 TypeID:x64 MethodToken:x32 "
      "TypeParameterCount:u32 LoaderModuleID:x64 TypeParameters:x64[TypeParameterCount]" },
    { 73, 1, 0, "TypeLoad/Start", "TypeLoadStartID:u32 " CLR },
    { 74, 2, 0, "TypeLoad/Stop",
      "TypeLoadStartID:u32 " CLR " LoadLevel:u16 TypeID:x64 TypeName:wstr" },
    { 80, 1, 0, "Exception/Start", "ExceptionType:wstr ExceptionMessage:wstr ExceptionEIP:ptr "
      "ExceptionHRESULT:x32 ExceptionFlags:u16=ExceptionFlags " CLR },
    { 81, 1, 0, "Contention/Start", "ContentionFlags:u8=ContentionFlags " CLR
      " LockID:ptr AssociatedObjectID:ptr LockOwnerThreadID:u64" },
    { 82, 82, 0, "ClrStack/Walk", STACK_WALK },
    { 83, 48, 0, "AppDomainResourceManagement/MemAllocated", "AppDomainID:x64 Allocated:u64 " CLR },
    { 84, 49, 0, "AppDomainResourceManagement/MemSurvived",
      "AppDomainID:x64 Survived:u64 ProcessSurvived:u64 " CLR },
    { 85, 50, 0, "AppDomainResourceManagement/ThreadCreated", THREAD },
    { 86, 51, 0, "AppDomainResourceManagement/ThreadTerminated",
      "ManagedThreadID:x64 AppDomainID:x64 " CLR },
    { 87, 52, 0, "AppDomainResourceManagement/DomainEnter",
      "ManagedThreadID:x64 AppDomainID:x64 " CLR },
    { 88, 88, 0, "ILStub/StubGenerated", CLR " ModuleID:x64 StubMethodID:x64 StubFlags:x32 " INTEROP
      " NativeMethodSignature:wstr StubMethodSignature:wstr StubMethodILCode:wstr" },
    { 89, 89, 0, "ILStub/StubCacheHit", CLR " ModuleID:x64 StubMethodID:x64 " INTEROP },
    { 90, 11, 0, "Contention/LockCreated", "LockID:ptr AssociatedObjectID:ptr " CLR },
    { 91, 2, 0, "Contention/Stop", "ContentionFlags:u8=ContentionFlags " CLR " DurationNs:f64" },
    { 135, 14, 0, "Method/DCStartCompleteV2", "" },
    { 136, 15, 0, "Method/DCStopCompleteV2", "" },
    { 137, 35, 0, "Method/DCStartV2", METHOD },
    { 138, 36, 0, "Method/DCStopV2", METHOD },
    { 139, 39, 0, "Method/DCStartVerboseV2", METHOD_VERBOSE },
    { 140, 40, 0, "Method/DCStopVerboseV2", METHOD_VERBOSE },
    { 141, 33, 0, "Method/Load", METHOD },
    { 142, 34, 0, "Method/Unload", METHOD },
    { 143, 37, 0, "Method/LoadVerbose", METHOD_VERBOSE },
    { 144, 38, 0, "Method/UnloadVerbose", METHOD_VERBOSE },
    { 145, 42, 0, "Method/JittingStarted",
      "MethodID:x64 ModuleID:x64 MethodToken:x32 MethodILSize:u32 " METHOD_NAMES CLR },
    { 146, 103, 0, "Method/MemoryAllocatedForJitCode",
      "MethodID:x64 ModuleID:x64 JitHotCodeRequestSize:u64 JitRODataRequestSize:u64 "
      "AllocatedSizeForJitCode:u64 JitAllocFlag:u32 " CLR },
    { 149, 35, 0, "Loader/ModuleDCStartV2", MODULE },
    { 150, 36, 0, "Loader/ModuleDCStopV2", MODULE },
    { 151, 45, 0, "Loader/DomainModuleLoad", DOMAIN_MODULE },
    { 152, 33, 0, "Loader/ModuleLoad", MODULE },
    { 153, 34, 0, "Loader/ModuleUnload", MODULE },
    ASSEMBLY(154, 37, "Loader/AssemblyLoad"),
    ASSEMBLY(155, 38, "Loader/AssemblyUnload"),
    { 156, 41, 0, "Loader/AppDomainLoad", DOMAIN },
    { 157, 42, 0, "Loader/AppDomainUnload", DOMAIN },
    { 159, 33, 0, "Method/R2RGetEntryPoint", "MethodID:x64 " METHOD_NAMES "EntryPoint:x64 " CLR },
    { 160, 33, 0, "Method/R2RGetEntryPointStart", "MethodID:x64 " CLR },
    { 181, 1, 0, "StrongNameVerification/Start", VERIFICATION("FullyQualifiedAssemblyName") },
    { 182, 2, 0, "StrongNameVerification/Stop", VERIFICATION("FullyQualifiedAssemblyName") },
    { 183, 1, 0, "AuthenticodeVerification/Start", VERIFICATION("ModulePath") },
    { 184, 2, 0, "AuthenticodeVerification/Stop", VERIFICATION("ModulePath") },
    { 185, 83, 0, "Method/InliningSucceeded", INLINING CLR },
    { 186, 84, 0, "Method/InliningFailedAnsi", INLINING "FailAlways:bool FailReason:astr " CLR },
    { 187, 1, 0, "Runtime/Start", RUNTIME },
    { 188, 85, 0, "Method/TailCallSucceeded", TAIL_CALL "TailCallType:u32 " CLR },
    { 189, 86, 0, "Method/TailCallFailed", TAIL_CALL "FailReason:astr " CLR },
    { 190, 87, 0, "Method/ILToNativeMap", IL_MAP },
    { 191, 86, 0, NULL, TAIL_CALL "FailReason:wstr " CLR },
    { 192, 84, 0, "Method/InliningFailed", INLINING "FailAlways:bool FailReason:wstr " CLR },
    { 200, 200, 0, NULL, "BytesAllocated:u64 " CLR },
    { 201, 201, 0, NULL, "BytesFreed:u64 " CLR },
    { 202, 202, 0, "GC/MarkWithType", MARK " Type:u32 Promoted:u64" },
    { 203, 203, 0, "GC/Join", "Heap:i32 JoinTime:u32 JoinType:u32 " CLR " ID:i32" },
    { 204, 204, 0, "GC/PerHeapHistory", NULL },
    { 204, 204, 3, "GC/PerHeapHistory",
      CLR " FreeListAllocated:size FreeListRejected:size EndOfSegAllocated:size "
      "CondemnedAllocated:size PinnedAllocated:size PinnedAllocatedAdvance:size "
      "RunningFreeListEfficiency:u32 CondemnReasons0:u32 CondemnReasons1:u32 "
      "CompactMechanisms:x32 ExpandMechanisms:x32 HeapIndex:u32 ExtraGen0Commit:size Count:u32" },
    { 205, 205, 0, "GC/GlobalHeapHistory",
      "FinalYoungestDesired:u64 NumHeaps:i32 CondemnedGeneration:u32 Gen0ReductionCount:u32 "
      "Reason:u32=GCReason GlobalMechanisms:u32=GlobalMechanisms " CLR " PauseMode:u32=PauseMode "
      "MemoryPressure:u32 CondemnReasons0:u32 CondemnReasons1:u32 Count:u32" },
    { 206, 206, 0, "GC/GenAwareBegin", "Count:u32 " CLR },
    { 207, 207, 0, "GC/GenAwareEnd", "Count:u32 " CLR },
    { 208, 208, 0, "GC/LOHCompact", CLR " Count:u16" },
    { 209, 209, 0, "GC/FitBucketInfo", CLR " BucketKind:u16 TotalSize:u64 Count:u16" },
    { 250, 1, 0, "ExceptionCatch/Start", HANDLER },
    { 251, 2, 0, "ExceptionCatch/Stop", "" },
    { 252, 1, 0, "ExceptionFinally/Start", HANDLER },
    { 253, 2, 0, "ExceptionFinally/Stop", "" },
    { 254, 1, 0, "ExceptionFilter/Start", HANDLER },
    { 255, 2, 0, "ExceptionFilter/Stop", "" },
    { 256, 2, 0, "Exception/Stop", "" },
    { 260, 1, 0, "CodeSymbols/Start", CODE_SYMBOLS },
    { 270, 0, 0, "EventSourceEvent", "EventID:i32 Name:wstr EventSourceName:wstr Payload:wstr" },
    { 280, 11, 0, "TieredCompilation/Settings", CLR " Flags:x32" },
    { 281, 12, 0, "TieredCompilation/Pause", CLR },
    { 282, 13, 0, "TieredCompilation/Resume", CLR " NewMethodCount:u32" },
    { 283, 1, 0, "TieredCompilation/BackgroundJitStart", CLR " PendingMethodCount:u32" },
    { 284, 2, 0, "TieredCompilation/BackgroundJitStop",
      CLR " PendingMethodCount:u32 JittedMethodCount:u32" },
    { 290, 1, 0, "AssemblyLoader/Start", BINDING },
    { 291, 2, 0, "AssemblyLoader/Stop", BINDING " Success:bool " BOUND " Cached:bool" },
    { 292, 11, 0, "AssemblyLoader/ResolutionAttempted",
      CLR " AssemblyName:wstr Stage:u16=ResolutionStage AssemblyLoadContext:wstr "
      "Result:u16=ResolutionResult " BOUND " ErrorMessage:wstr" },
    { 293, 12, 0, "AssemblyLoader/AssemblyLoadContextResolvingHandlerInvoked",
      CLR " AssemblyName:wstr HandlerName:wstr AssemblyLoadContext:wstr " BOUND },
    { 294, 13, 0, "AssemblyLoader/AppDomainAssemblyResolveHandlerInvoked",
      CLR " AssemblyName:wstr HandlerName:wstr " BOUND },
    { 295, 14, 0, "AssemblyLoader/AssemblyLoadFromResolveHandlerInvoked",
      CLR " AssemblyName:wstr IsTrackedLoad:bool RequestingAssemblyPath:wstr "
      "ComputedRequestedAssemblyPath:wstr" },
    { 296, 15, 0, "AssemblyLoader/KnownPathProbed",
      CLR " FilePath:wstr Source:u16=PathSource Result:x32" },
    { 297, 11, 0, "JitInstrumentationData/InstrumentationData",
      CLR " MethodFlags:x32 DataSize:u32 MethodID:x64" },
    { 298, 12, 0, "JitInstrumentationDataVerbose/InstrumentationData",
      CLR " MethodFlags:x32 DataSize:u32 MethodID:x64 ModuleID:x64 MethodToken:x32 " METHOD_NAMES },
    { 300, 11, 0, "ExecutionCheckpoint/ExecutionCheckpoint", CHECKPOINT },
    { 301, 1, 0, "WaitHandleWait/Start", "WaitSource:u8=WaitSource AssociatedObjectID:ptr " CLR },
    { 302, 2, 0, "WaitHandleWait/Stop", CLR },
    { 303, 0, 0, "AllocationSampling", "AllocationKind:u32=AllocationKind " CLR
      " TypeID:ptr TypeName:wstr Address:ptr ObjectSize:u64 SampledByteOffset:u64" },
};

static const struct known_event rundown[] = {
    { 0, 82, 0, "ClrStack/Walk", STACK_WALK },
    { 10, 10, 0, "GC/SettingsRundown",
      "HardLimit:u64 LOHThreshold:u64 PhysicalMemoryConfig:u64 Gen0MinBudgetConfig:u64 "
      "Gen0MaxBudgetConfig:u64 HighMemPercentConfig:u32 BitSettings:x32 " CLR },
    { 141, 35, 0, "Method/DCStart", METHOD },
    { 142, 36, 0, "Method/DCStop", METHOD },
    { 143, 39, 0, "Method/DCStartVerbose", METHOD_VERBOSE },
    { 144, 40, 0, "Method/DCStopVerbose", METHOD_VERBOSE },
    { 145, 14, 0, "Method/DCStartComplete", CLR },
    { 146, 15, 0, "Method/DCStopComplete", CLR },
    { 147, 16, 0, "Method/DCStartInit", CLR },
    { 148, 17, 0, "Method/DCStopInit", CLR },
    { 149, 41, 0, "Method/ILToNativeMapDCStart", IL_MAP },
    { 150, 42, 0, "Method/ILToNativeMapDCStop", IL_MAP },
    { 151, 46, 0, "Loader/DomainModuleDCStart", DOMAIN_MODULE },
    { 152, 47, 0, "Loader/DomainModuleDCStop", DOMAIN_MODULE },
    { 153, 35, 0, "Loader/ModuleDCStart", MODULE },
    { 154, 36, 0, "Loader/ModuleDCStop", MODULE },
    ASSEMBLY(155, 39, "Loader/AssemblyDCStart"),
    ASSEMBLY(156, 40, "Loader/AssemblyDCStop"),
    { 157, 43, 0, "Loader/AppDomainDCStart", DOMAIN },
    { 158, 44, 0, "Loader/AppDomainDCStop", DOMAIN },
    { 159, 48, 0, "Loader/ThreadDCStop", THREAD },
    { 187, 1, 0, "Runtime/Start", RUNTIME },
    { 188, 1, 0, "CodeSymbolsRundown/Start", CODE_SYMBOLS },
    { 280, 11, 0, "TieredCompilationRundown/SettingsDCStart", CLR " Flags:x32" },
    { 300, 11, 0, "ExecutionCheckpointRundown/ExecutionCheckpointDCEnd", CHECKPOINT },
};

static const struct known_event private[] = {
    { 1, 132, 0, "GC/Decision", "DoCompact:bool " CLR },
    { 2, 14, 0, "GC/Settings", "SegmentSize:u64 LargeObjectSegmentSize:u64 ServerGC:bool " CLR },
    { 4, 17, 0, "GC/PerHeapHistory", NULL },
    { 5, 18, 0, "GC/GlobalHeapHistory", NULL },
    { 6, 20, 0, "GC/Join", "Heap:i32 JoinTime:u32 JoinType:u32 " CLR },
    { 7, 21, 0, "GC/MarkStackRoots", MARK },
    { 8, 22, 0, "GC/MarkFinalizeQueueRoots", MARK },
    { 9, 23, 0, "GC/MarkHandles", MARK },
    { 10, 24, 0, "GC/MarkCards", MARK },
    { 11, 25, 0, "GC/BGCStart", CLR },
    { 12, 26, 0, "GC/BGC1stNonCondStop", CLR },
    { 13, 27, 0, "GC/BGC1stConStop", CLR },
    { 14, 28, 0, "GC/BGC2ndNonConStart", CLR },
    { 15, 29, 0, "GC/BGC2ndNonConStop", CLR },
    { 16, 30, 0, "GC/BGC2ndConStart", CLR },
    { 17, 31, 0, "GC/BGC2ndConStop", CLR },
    { 18, 32, 0, "GC/BGCPlanStop", CLR },
    { 19, 33, 0, "GC/BGCSweepStop", CLR },
    { 20, 34, 0, "GC/BGCDrainMark", "Objects:u64 " CLR },
    { 21, 35, 0, "GC/BGCRevisit", "Pages:u64 Objects:u64 IsLarge:bool " CLR },
    { 22, 36, 0, "GC/BGCOverflow", "Min:x64 Max:x64 Objects:u64 IsLarge:bool " CLR },
    { 23, 37, 0, "GC/BGCAllocWaitStart", "Reason:u32 " CLR },
    { 24, 38, 0, "GC/BGCAllocWaitStop", "Reason:u32 " CLR },
    { 25, 19, 0, "GC/FullNotify", "GenNumber:u32 IsAlloc:bool " CLR },
    { 80, 128, 0, "Startup/EEStartupStart", CLR },
    { 81, 129, 0, "Startup/EEStartupStop", CLR },
    { 88, 136, 0, "Startup/MainStart", CLR },
    { 89, 137, 0, "Startup/MainStop", CLR },
    { 94, 14, 0, "Startup/PrestubWorkerStart", CLR },
    { 95, 15, 0, "Startup/PrestubWorkerStop", CLR },
    { 151, 82, 0, "ClrStack/Walk", STACK_WALK },
    { 159, 51, 0, "Binding/PolicyPhaseStart", PHASE },
    { 160, 52, 0, "Binding/PolicyPhaseStop", PHASE },
    { 161, 53, 0, "Binding/NgenPhaseStart", PHASE },
    { 162, 54, 0, "Binding/NgenPhaseStop", PHASE },
    { 163, 55, 0, "Binding/LoopupAndProbingPhaseStart", PHASE },
    { 164, 56, 0, "Binding/LookupAndProbingPhaseStop", PHASE },
    { 165, 57, 0, "Binding/LoaderPhaseStart", PHASE },
    { 166, 58, 0, "Binding/LoaderPhaseStop", PHASE },
    { 167, 59, 0, "Binding/PhaseStart", PHASE },
    { 168, 60, 0, "Binding/PhaseStop", PHASE },
    { 169, 61, 0, "Binding/DownloadPhaseStart", PHASE },
    { 170, 62, 0, "Binding/DownloadPhaseStop", PHASE },
    { 171, 63, 0, "Binding/LoaderAssemblyInitPhaseStart", PHASE },
    { 172, 64, 0, "Binding/LoaderAssemblyInitPhaseStop", PHASE },
    { 173, 65, 0, "Binding/LoaderMappingPhaseStart", PHASE },
    { 174, 66, 0, "Binding/LoaderMappingPhaseStop", PHASE },
    { 175, 67, 0, "Binding/LoaderDeliverEventPhaseStart", PHASE },
    { 176, 68, 0, "Binding/LoaderDeliverEventsPhaseStop", PHASE },
    { 188, 69, 0, "NgenBinder/NgenBind",
      CLR " BindingID:u64 ReasonCode:u32 ReasonString:wstr AssemblyName:wstr" },
    { 191, 52, 0, "FailFast",
      "FailFastUserMessage:wstr FailedEIP:ptr OSExitCode:x32 ClrExitCode:x32 " CLR },
    { 192, 39, 0, "GC/FinalizeObject", "TypeID:ptr ObjectID:ptr " CLR " TypeName:wstr" },
    { 196, 70, 0, "Binding/FusionMessage", CLR " Prepend:bool Message:wstr" },
    { 199, 45, 0, "GC/PinPlugAtGCTime", PIN_PLUG },
};
/* clang-format on */

const struct known_events clr_events = { runtime, COUNT_OF(runtime) };
const struct known_events clr_rundown_events = { rundown, COUNT_OF(rundown) };
const struct known_events clr_private_events = { private, COUNT_OF(private) };
