/* The built-in events of providers other than the kernel and the runtime. */
#include "events/known_events.h"

/* clang-format off */
#define ORIGIN "OriginatingTaskSchedulerID:i32 OriginatingTaskID:i32 "
#define TRANSFER "id:x64 kind:i32 info:wstr"
#define PROCESS "NamespaceId:var Name:counted NamespaceName:counted"
#define CALL "FunctionID:x64 Sequence:u64 HRESULT:x32"
#define TRANSITION "FunctionID:x64 Sequence:u64 Reason:i32"
#define VALUE " ValueLength:u32 Value:bytes(ValueLength)"
#define METHOD "FunctionID:x64 MethodName:wstr TypeName:wstr ModuleName:wstr"
#define CONTEXT "ContextInfo:wstr UserData:wstr Payload:wstr"
#define SCRIPT_BLOCK "ScriptBlockId:wstr RunspaceId:wstr"

static const struct known_event sample_profiler[] = {
    { 0, 0, 0, "Thread/Sample", "Type:i32=SampleType" },
};

static const struct known_event tpl[] = {
    { 7, 9, 0, "TaskScheduled/Send",
      ORIGIN "TaskID:i32 CreatingTaskID:i32 TaskCreationOptions:i32" },
    { 8, 1, 0, "TaskExecute/Start", ORIGIN "TaskID:i32" },
    { 9, 2, 0, "TaskExecute/Stop", ORIGIN "TaskID:i32 IsExceptional:bool" },
    { 10, 9, 0, "TaskWait/Send",
      ORIGIN "TaskID:i32 Behavior:i32=WaitBehavior ContinueWithTaskID:i32" },
    { 11, 2, 0, "TaskWait/Stop", ORIGIN "TaskID:i32" },
    { 12, 9, 0, "AwaitTaskContinuationScheduled/Send", ORIGIN "ContinuationId:i32" },
    { 13, 0, 0, "TaskWaitContinuationComplete", "TaskID:i32" },
};

static const struct known_event framework[] = {
    { 30, 0, 0, "ThreadPoolEnqueueWork", "WorkID:x64" },
    { 31, 0, 0, "ThreadPoolDequeueWork", "WorkID:x64" },
    { 150, 9, 0, "ThreadTransfer/Send", TRANSFER " multiDequeues:bool" },
    { 151, 240, 0, "ThreadTransfer/Receive", TRANSFER },
    { 152, 11, 0, "ThreadTransfer/ReceiveHandled", TRANSFER },
};

static const struct known_event universal_system[] = {
    { 0, 0, 0, "ExistingProcess", PROCESS },
    { 1, 0, 0, "ProcessCreate", PROCESS },
    { 2, 0, 0, "ProcessExit", "" },
    { 3, 0, 0, "ProcessMapping",
      "Id:var StartAddress:var EndAddress:var FileOffset:var FileName:counted MetadataId:var" },
    { 4, 0, 0, "ProcessSymbol",
      "Id:var MappingId:var StartAddress:var EndAddress:var Name:counted" },
    { 5, 0, 0, "ProcessMappingMetadata", "Id:var SymbolMetadata:counted VersionMetadata:counted" },
};

/* The recorder picks the ids, and all its events are alike. */
static const struct known_event universal[] = {
    { 0, 0, 0, NULL, "Value:var" },
};

static const struct known_event debugtools[] = {
    { 1, 0, 0, "CallEnter", CALL },
    { 2, 0, 0, "CallLeave", CALL },
    { 3, 0, 0, "Tailcall", CALL },
    { 4, 0, 0, "CallEnterDetailed", CALL VALUE },
    { 5, 0, 0, "CallLeaveDetailed", CALL VALUE },
    { 6, 0, 0, "TailcallDetailed", CALL VALUE },
    { 7, 0, 0, "ManagedToUnmanaged", TRANSITION },
    { 8, 0, 0, "UnmanagedToManaged", TRANSITION },
    { 9, 0, 0, "Exception", "Sequence:u64 Type:wstr" },
    { 10, 0, 0, "ExceptionFrameUnwind", "FunctionID:x64 Sequence:u64 FrameKind:i32" },
    { 11, 0, 0, "ExceptionCompleted", "Sequence:u64 Reason:u32" },
    { 12, 0, 0, "StaticFieldValue", "HRESULT:x32" VALUE },
    { 13, 0, 0, "MethodInfo", METHOD },
    { 14, 0, 0, "MethodInfoDetailed", METHOD " Token:x32" },
    { 15, 0, 0, "ModuleLoaded", "UniqueModuleID:u32 Path:wstr" },
    { 16, 0, 0, "ThreadCreate", "ThreadSequence:u32 ThreadID:u32" },
    { 17, 0, 0, "ThreadDestroy", "ThreadSequence:u32 ThreadID:u32" },
    { 18, 0, 0, "ThreadName", "ThreadSequence:u32 ThreadName:wstr" },
    { 19, 0, 0, "Shutdown", "" },
};

/* Only for a trace that was not merged, and so lacks this provider's metadata. */
static const struct known_event powershell[] = {
    { 4103, 0, 0, "ExecutingPipeline", CONTEXT },
    { 4104, 0, 0, "ScriptBlockCompiled",
      "MessageNumber:i32 MessageTotal:i32 ScriptBlockText:wstr ScriptBlockId:wstr Path:wstr" },
    { 4105, 0, 0, "ScriptBlockStarted", SCRIPT_BLOCK },
    { 4106, 0, 0, "ScriptBlockCompleted", SCRIPT_BLOCK },
    { 7937, 0, 0, "CommandLifecycle", CONTEXT },
    { 7938, 0, 0, "EngineLifecycle", CONTEXT },
    { 7939, 0, 0, "ProviderLifecycle", CONTEXT },
    { 40961, 1, 0, "PowerShellConsoleStartup/Start", "" },
    { 40962, 2, 0, "PowerShellConsoleStartup/Stop", "" },
    { 53504, 0, 0, "NamedPipeListenerStarted", "param1:wstr param2:wstr" },
};
/* clang-format on */

const struct known_events sample_profiler_events = { sample_profiler, COUNT_OF(sample_profiler) };
const struct known_events tpl_events = { tpl, COUNT_OF(tpl) };
const struct known_events framework_events = { framework, COUNT_OF(framework) };
const struct known_events universal_system_events = { universal_system,
                                                      COUNT_OF(universal_system) };
const struct known_events universal_events = { universal, COUNT_OF(universal) };
const struct known_events debugtools_events = { debugtools, COUNT_OF(debugtools) };
const struct known_events powershell_events = { powershell, COUNT_OF(powershell) };
