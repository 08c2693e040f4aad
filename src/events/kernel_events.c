/* The events of the Windows kernel, and those that merging adds to a trace. */
#include "events/known_events.h"

/* clang-format off */
#define GROUP_MASKS "GroupMask1:x32 GroupMask2:x32 GroupMask3:x32 GroupMask4:x32 GroupMask5:x32 " \
    "GroupMask6:x32 GroupMask7:x32 GroupMask8:x32 KernelEventVersion:u32"
#define DISK_IO "DiskNumber:u32 Priority:u32.17.3=IoPriority IrpFlags:x32 TransferSize:u32 _:u32 " \
    "ByteOffset:i64 FileKey:key FileName:file Irp:ptr ElapsedTimeMSec:ticks ThreadID:u32"
#define DISK_INIT "Irp:ptr ThreadID:u32"
#define FAULT "VirtualAddress:ptr ProgramCounter:ptr"
#define VIRTUAL_MEMORY "BaseAddr:ptr Length:size ProcessID:u32 Flags:x32"
#define PROCESS_IDS "UniqueProcessKey:ptr ProcessID:u32 ParentID:u32 SessionID:i32 ExitStatus:i32 "
#define PROCESS_NAMES "UserSID:user ImageFileName:astr CommandLine:wstr"
#define PROCESS(id, name) \
    { id, 0, 0, name, PROCESS_IDS PROCESS_NAMES }, \
    { id, 0, 3, name, PROCESS_IDS "PageDirectoryBase:ptr " PROCESS_NAMES }, \
    { id, 0, 4, name, PROCESS_IDS "PageDirectoryBase:ptr Flags:u32=ProcessFlags " PROCESS_NAMES \
      " PackageFullName:wstr ApplicationID:wstr" }
#define PROCESS_COUNTERS "ProcessID:u32 MemoryCount:u32 HandleCount:u32 _:u32 " \
    "PeakVirtualSize:size PeakWorkingSetSize:size PeakPagefileUsage:size " \
    "QuotaPeakPagedPoolUsage:size QuotaPeakNonPagedPoolUsage:size VirtualSize:size " \
    "WorkingSetSize:size PagefileUsage:size QuotaPagedPoolUsage:size QuotaNonPagedPoolUsage:size " \
    "PrivatePageCount:size"
#define IMAGE(id, name) \
    { id, 0, 0, name, "ImageBase:ptr ImageSize:size ProcessID:u32 FileName:path" }, \
    { id, 0, 2, name, "ImageBase:ptr ImageSize:size ProcessID:u32 ImageChecksum:u32 " \
      "TimeDateStamp:u32 _:u32 DefaultBase:ptr _:bytes(16) FileName:path" }
#define FILE_NAME "FileKey:ptr FileName:path"
#define FILE_MAP "ViewBase:ptr FileKey:key FileName:file MiscInfo:x64 ViewSize:size"
/* Version 2 has a pointer-sized thread id after the IRP; version 3 a 32-bit one after the keys. */
#define FILE_IO(id, name, before, keys, after) \
    { id, 0, 0, name, before "IrpPtr:ptr ThreadID:size " keys after }, \
    { id, 0, 3, name, before "IrpPtr:ptr " keys " ThreadID:u32" after }
#define FILE_KEYS "FileObject:key FileKey:key FileName:file"
#define FILE_SIMPLE(id, name) FILE_IO(id, name, "", FILE_KEYS, "")
#define FILE_TRANSFER(id, name) \
    FILE_IO(id, name, "Offset:i64 ", FILE_KEYS, " IoSize:u32 IoFlags:x32")
#define FILE_INFO(id, name) FILE_IO(id, name, "", FILE_KEYS " ExtraInfo:ptr", " InfoClass:u32")
#define FILE_DIRECTORY(id, name) \
    FILE_IO(id, name, "", "FileObject:key FileKey:key DirectoryName:file", \
            " Length:u32 InfoClass:u32 FileIndex:u32 FileName:wstr")
#define THREAD "ProcessID:u32 ThreadID:u32 StackBase:ptr StackLimit:ptr UserStackBase:ptr " \
    "UserStackLimit:ptr StartAddr:ptr Win32StartAddr:ptr TebBase:ptr SubProcessTag:u32 " \
    "BasePriority:u8 PagePriority:u8 IoPriority:u8 ThreadFlags:u8 ThreadName:wstr"
#define PACKET(ip) "ProcessID:u32 size:u32 daddr:" ip " saddr:" ip " dport:port sport:port"
#define IPV4 PACKET("ip4")
#define IPV6 PACKET("ip6")
#define CONNECT " mss:u16 sackopt:u16 tsopt:u16 wsopt:u16 rcvwin:u32 rcvwinscale:i16 " \
    "sndwinscale:i16 seqnum:u32"
#define SEND " startime:u32 endtime:u32 seqnum:u32"
#define REGISTRY "ElapsedTimeMSec:since Status:x32 Index:u32 KeyHandle:ptr KeyName:wstr"
#define DPC "ElapsedTimeMSec:since Routine:ptr"
#define ISR DPC " ReturnValue:u8 Vector:u16 _:u8"
#define INTERVAL "SampleSource:u32 NewInterval:u32 OldInterval:u32 SourceName:wstr"
#define HANDLE "Object:ptr Handle:x32 ObjectType:u16 ObjectName:wstr"
#define STACK_OWNER "EventTimeStampRelativeMSec:at ProcessID:u32 ThreadID:u32 "
#define PDB "ImageBase:ptr ProcessID:u32 GuidSig:guid Age:u32 PDBFileName:astr"

static const struct known_event kernel[] = {
    { 0x0000, 0, 0, "EventTrace/Header",
      "BufferSize:u32 Version:x32 ProviderVersion:u32 NumberOfProcessors:u32 EndTime:time "
      "TimerResolution:u32 MaxFileSize:u32 LogFileMode:x32 BuffersWritten:u32 StartBuffers:u32 "
      "PointerSize:u32 EventsLost:u32 CPUSpeed:u32 _:ptr[2] _:bytes(176) BootTime:time "
      "PerfFreq:i64 StartTime:time ReservedFlags:u32 BuffersLost:u32 SessionName:wstr "
      "LogFileName:wstr" },
    { 0x0005, 0, 0, "EventTrace/Extension", GROUP_MASKS },
    { 0x0008, 0, 0, "EventTrace/RundownComplete", "" },
    { 0x0020, 0, 0, "EventTrace/EndExtension", GROUP_MASKS },

    { 0x010A, 0, 0, "DiskIO/Read", DISK_IO },
    { 0x010B, 0, 0, "DiskIO/Write", DISK_IO },
    { 0x010C, 0, 0, "DiskIO/ReadInit", DISK_INIT },
    { 0x010D, 0, 0, "DiskIO/WriteInit", DISK_INIT },
    { 0x010E, 0, 0, "DiskIO/FlushBuffers",
      "DiskNumber:u32 IrpFlags:x32 ElapsedTimeMSec:ticks Irp:ptr ThreadID:u32" },
    { 0x010F, 0, 0, "DiskIO/FlushInit", DISK_INIT },
    { 0x0122, 0, 0, "DiskIO/DriverMajorFunctionCall",
      "MajorFunction:u32 MinorFunction:u32 RoutineAddr:ptr FileKey:key FileName:file Irp:ptr "
      "UniqMatchID:u32" },
    { 0x0123, 0, 0, "DiskIO/DriverMajorFunctionReturn", "Irp:ptr UniqMatchID:u32" },
    { 0x0125, 0, 0, "DiskIO/DriverCompletionRoutine", "Routine:ptr IrpPtr:ptr UniqMatchID:u32" },
    { 0x0134, 0, 0, "DiskIO/DriverCompleteRequest", "RoutineAddr:ptr Irp:ptr UniqMatchID:u32" },
    { 0x0135, 0, 0, "DiskIO/DriverCompleteRequestReturn", "Irp:ptr UniqMatchID:u32" },

    { 0x020A, 0, 0, "Memory/TransitionFault", FAULT },
    { 0x020B, 0, 0, "Memory/DemandZeroFault", FAULT },
    { 0x020C, 0, 0, "Memory/CopyOnWrite", FAULT },
    { 0x020D, 0, 0, "Memory/GuardMemory", FAULT },
    { 0x020E, 0, 0, "Memory/HardMemory", FAULT },
    { 0x020F, 0, 0, "Memory/AccessViolation", FAULT },
    { 0x0220, 0, 0, "Memory/HardFault",
      "ElapsedTimeMSec:since ReadOffset:i64 VirtualAddress:ptr FileKey:key FileName:file "
      "ThreadID:u32 ByteCount:u32" },
    { 0x0262, 0, 0, "VirtualMem/Alloc", VIRTUAL_MEMORY },
    { 0x0263, 0, 0, "VirtualMem/Free", VIRTUAL_MEMORY },
    { 0x0269, 0, 0, "Memory/ImageLoadBacked",
      "FileKey:key FileName:file DeviceChar:x32 FileChar:u16 LoadFlags:u16" },
    { 0x0270, 0, 0, "Memory/SystemMemInfo", NULL },
    { 0x027D, 0, 0, "Memory/ProcessMemInfo", NULL },

    PROCESS(0x0301, "Process/Start"),
    PROCESS(0x0302, "Process/Stop"),
    PROCESS(0x0303, "Process/DCStart"),
    PROCESS(0x0304, "Process/DCStop"),
    IMAGE(0x030A, "Image/Load"),
    { 0x030B, 0, 0, "Process/Terminate", "ProcessID:u32" },
    { 0x0320, 0, 0, "Process/PerfCtr", PROCESS_COUNTERS },
    { 0x0321, 0, 0, "Process/PerfCtrRundown", PROCESS_COUNTERS },
    PROCESS(0x0327, "Process/Defunct"),

    { 0x0400, 0, 0, "FileIO/Name", FILE_NAME },
    { 0x0420, 0, 0, "FileIO/FileCreate", FILE_NAME },
    { 0x0423, 0, 0, "FileIO/FileDelete", FILE_NAME },
    { 0x0424, 0, 0, "FileIO/FileRundown", FILE_NAME },
    { 0x0425, 0, 0, "FileIO/MapFile", FILE_MAP },
    { 0x0426, 0, 0, "FileIO/UnmapFile", FILE_MAP },
    { 0x0427, 0, 0, "FileIO/MapFileDCStart", FILE_MAP },
    { 0x0428, 0, 0, "FileIO/MapFileDCStop", FILE_MAP },
    FILE_IO(0x0440, "FileIO/Create", "", "FileObject:ptr",
            " CreateDisposition:u32.24.8=Disposition CreateOptions:x32.0.24 _:u32 "
            "FileAttributes:x32 ShareAccess:u32=Share FileName:path"),
    FILE_SIMPLE(0x0441, "FileIO/Cleanup"),
    FILE_SIMPLE(0x0442, "FileIO/Close"),
    FILE_TRANSFER(0x0443, "FileIO/Read"),
    FILE_TRANSFER(0x0444, "FileIO/Write"),
    FILE_INFO(0x0445, "FileIO/SetInfo"),
    FILE_INFO(0x0446, "FileIO/Delete"),
    FILE_INFO(0x0447, "FileIO/Rename"),
    FILE_DIRECTORY(0x0448, "FileIO/DirEnum"),
    FILE_SIMPLE(0x0449, "FileIO/Flush"),
    FILE_INFO(0x044A, "FileIO/QueryInfo"),
    FILE_INFO(0x044B, "FileIO/FSControl"),
    { 0x044C, 0, 0, "FileIO/OperationEnd", "IrpPtr:ptr ExtraInfo:ptr NtStatus:x32" },
    FILE_DIRECTORY(0x044D, "FileIO/DirNotify"),

    { 0x0501, 0, 0, "Thread/Start", THREAD },
    { 0x0502, 0, 0, "Thread/Stop", THREAD },
    { 0x0503, 0, 0, "Thread/DCStart", THREAD },
    { 0x0504, 0, 0, "Thread/DCStop", THREAD },
    { 0x0524, 0, 0, "Thread/CSwitch",
      "NewThreadID:u32 OldThreadID:u32 NewThreadPriority:i8 OldThreadPriority:i8 _:u16 "
      "OldThreadWaitReason:u8=WaitReason OldThreadWaitMode:u8.0.1=WaitMode _:u8 "
      "OldThreadState:u8=ThreadState OldThreadWaitIdealProcessor:u8 NewThreadWaitTime:u32" },
    { 0x0525, 0, 0, "Thread/CompCS", "FirstTimeMSec:at" },
    { 0x0532, 0, 0, "Dispatcher/ReadyThread",
      "AwakenedThreadID:u32 AdjustReason:u8=AdjustReason AdjustIncrement:i8 Flags:u8=ReadyFlags" },
    { 0x053E, 0, 0, "Thread/Enqueue", "Entry:ptr ThreadID:u32" },
    { 0x053F, 0, 0, "Thread/Dequeue", "ThreadID:u32 Count:u32" },
    { 0x0548, 0, 0, "Thread/SetName", "ProcessID:u32 ThreadID:u32 ThreadName:wstr" },

    { 0x060A, 0, 0, "TcpIp/Send", IPV4 SEND },
    { 0x060B, 0, 0, "TcpIp/Recv", IPV4 },
    { 0x060C, 0, 0, "TcpIp/Connect", IPV4 CONNECT },
    { 0x060D, 0, 0, "TcpIp/Disconnect", IPV4 },
    { 0x060E, 0, 0, "TcpIp/Retransmit", IPV4 },
    { 0x060F, 0, 0, "TcpIp/Accept", IPV4 CONNECT },
    { 0x0610, 0, 0, "TcpIp/Reconnect", IPV4 },
    { 0x0611, 0, 0, "TcpIp/Fail", "Proto:u16 FailureCode:u16" },
    { 0x0612, 0, 0, "TcpIp/TCPCopy", IPV4 },
    { 0x061A, 0, 0, "TcpIp/SendIPV6", IPV6 SEND },
    { 0x061B, 0, 0, "TcpIp/RecvIPV6", IPV6 },
    { 0x061C, 0, 0, "TcpIp/ConnectIPV6", IPV6 CONNECT },
    { 0x061D, 0, 0, "TcpIp/DisconnectIPV6", IPV6 },
    { 0x061E, 0, 0, "TcpIp/RetransmitIPV6", IPV6 },
    { 0x061F, 0, 0, "TcpIp/AcceptIPV6", IPV6 CONNECT },
    { 0x0620, 0, 0, "TcpIp/ReconnectIPV6", IPV6 },
    { 0x0622, 0, 0, "TcpIp/TCPCopyIPV6", IPV6 },
    { 0x080A, 0, 0, "UdpIp/Send", IPV4 },
    { 0x080B, 0, 0, "UdpIp/Recv", IPV4 },
    { 0x0811, 0, 0, "UdpIp/Fail", "Proto:u16 FailureCode:u16" },
    { 0x081A, 0, 0, "UdpIp/SendIPV6", IPV6 },
    { 0x081B, 0, 0, "UdpIp/RecvIPV6", IPV6 },

    { 0x090A, 0, 0, "Registry/Create", REGISTRY },
    { 0x090B, 0, 0, "Registry/Open", REGISTRY },
    { 0x090C, 0, 0, "Registry/Delete", REGISTRY },
    { 0x090D, 0, 0, "Registry/Query", REGISTRY },
    { 0x090E, 0, 0, "Registry/SetValue", REGISTRY },
    { 0x090F, 0, 0, "Registry/DeleteValue", REGISTRY },
    { 0x0910, 0, 0, "Registry/QueryValue", REGISTRY },
    { 0x0911, 0, 0, "Registry/EnumerateKey", REGISTRY },
    { 0x0912, 0, 0, "Registry/EnumerateValueKey", REGISTRY },
    { 0x0913, 0, 0, "Registry/QueryMultipleValue", REGISTRY },
    { 0x0914, 0, 0, "Registry/SetInformation", REGISTRY },
    { 0x0915, 0, 0, "Registry/Flush", REGISTRY },
    { 0x0916, 0, 0, "Registry/KCBCreate", REGISTRY },
    { 0x0917, 0, 0, "Registry/KCBDelete", REGISTRY },
    { 0x0918, 0, 0, "Registry/KCBRundownBegin", REGISTRY },
    { 0x0919, 0, 0, "Registry/KCBRundownEnd", REGISTRY },
    { 0x091A, 0, 0, "Registry/Virtualize", REGISTRY },
    { 0x091B, 0, 0, "Registry/Close", REGISTRY },

    { 0x0B0A, 0, 0, "SystemConfig/CPU",
      "MHz:u32 NumberOfProcessors:u32 MemSize:u32 PageSize:u32 AllocationGranularity:u32 "
      "ComputerName:wstr(256) DomainName:wstr(132)" },
    { 0x0B0B, 0, 0, "SystemConfig/PhyDisk",
      "DiskNumber:u32 BytesPerSector:u32 SectorsPerTrack:u32 TracksPerCylinder:u32 Cylinders:u64 "
      "SCSIPort:u32 SCSIPath:u32 SCSITarget:u32 SCSILun:u32 Manufacturer:wstr(256) "
      "PartitionCount:u32" },
    { 0x0B0C, 0, 0, "SystemConfig/LogDisk",
      "StartOffset:u64 PartitionSize:u64 DiskNumber:u32 Size:u32 DriveType:u32 "
      "DriveLetterString:wstr(4) _:u32 PartitionNumber:u32 SectorsPerCluster:u32 "
      "BytesPerSector:u32 _:u32 NumberOfFreeClusters:i64 TotalNumberOfClusters:i64 "
      "FileSystem:wstr(16)" },
    { 0x0B0D, 0, 0, "SystemConfig/NIC",
      "PhysicalAddr:x64 PhysicalAddrLen:u32 Ipv4Index:u32 Ipv6Index:u32 NICDescription:wstr "
      "IpAddresses:wstr DnsServerAddresses:wstr" },
    { 0x0B0E, 0, 0, "SystemConfig/Video",
      "MemorySize:u32 XResolution:u32 YResolution:u32 BitsPerPixel:u32 VRefresh:u32 "
      "ChipType:wstr(256) DACType:wstr(256) AdapterString:wstr(256) BiosString:wstr(256)" },
    { 0x0B0F, 0, 0, "SystemConfig/Services",
      "ProcessID:u32 ServiceState:u32 SubProcessTag:u32 ServiceName:wstr DisplayName:wstr "
      "ProcessName:wstr" },
    { 0x0B10, 0, 0, "SystemConfig/Power", "S1:u8 S2:u8 S3:u8 S4:u8 S5:u8" },
    { 0x0B11, 0, 0, "SystemConfig/Network",
      "TcbTablePartitions:u32 MaxHashTableSize:u32 MaxUserPort:u32 TcpTimedWaitDelay:u32" },
    { 0x0B15, 0, 0, "SystemConfig/IRQ", NULL },
    { 0x0B16, 0, 0, "SystemConfig/PnP", NULL },
    { 0x0B17, 0, 0, "SystemConfig/IDEChannel", NULL },
    { 0x0B19, 0, 0, "SystemConfig/Platform", NULL },

    { 0x0F22, 0, 0, "PerfInfo/Mark", "Value:astr" },
    { 0x0F2E, 0, 0, "PerfInfo/Sample",
      "InstructionPointer:ptr ThreadID:u32 Count:u16 ExecutingDPC:bool8.0.1 ExecutingISR:bool8.1.1 "
      "Priority:u8.3.5 _:u8 Rank:u8" },
    { 0x0F2F, 0, 0, "PerfInfo/PMCSample", "InstructionPointer:ptr ThreadID:u32 ProfileSource:u16" },
    { 0x0F32, 0, 0, "PerfInfo/ISR", ISR " Message:u32" },
    { 0x0F33, 0, 0, "PerfInfo/SysClEnter", "SysCallAddress:ptr" },
    { 0x0F34, 0, 0, "PerfInfo/SysClExit", "SysCallNtStatus:x32" },
    { 0x0F3A, 0, 0, "PerfInfo/DebuggerEnabled", "" },
    { 0x0F42, 0, 0, "PerfInfo/ThreadedDPC", DPC },
    { 0x0F43, 0, 0, "PerfInfo/ISR", ISR },
    { 0x0F44, 0, 0, "PerfInfo/DPC", DPC },
    { 0x0F45, 0, 0, "PerfInfo/TimerDPC", DPC },
    { 0x0F48, 0, 0, "PerfInfo/SetInterval", INTERVAL },
    { 0x0F49, 0, 0, "PerfInfo/CollectionStart", INTERVAL },
    { 0x0F4A, 0, 0, "PerfInfo/CollectionEnd", INTERVAL },

    { 0x1120, 0, 0, "Object/CreateHandle", HANDLE },
    { 0x1121, 0, 0, "Object/CloseHandle", HANDLE },
    { 0x1122, 0, 0, "Object/DuplicateHandle",
      "Object:ptr SourceHandle:x32 TargetHandle:x32 TargetProcessID:u32 ObjectType:u16" },
    { 0x1125, 0, 0, "Object/TypeDCEnd", "ObjectType:u16 _:u16 ObjectTypeName:wstr" },
    { 0x1127, 0, 0, "Object/HandleDCEnd",
      "Object:ptr ProcessID:u32 Handle:x32 ObjectType:u16 ObjectName:wstr" },

    IMAGE(0x1402, "Image/Unload"),
    IMAGE(0x1403, "Image/DCStart"),
    IMAGE(0x1404, "Image/DCStop"),
    { 0x1421, 0, 0, "Image/KernelBase", "ImageBase:ptr" },

    { 0x1820, 0, 0, "StackWalk/Stack", STACK_OWNER "Frames:ptr[]" },
    { 0x1823, 0, 0, "StackWalk/KeyDelete", "StackKey:ptr Frames:ptr[]" },
    { 0x1824, 0, 0, "StackWalk/KeyRundown", "StackKey:ptr Frames:ptr[]" },
    { 0x1825, 0, 0, "StackWalk/StackKeyKernel", STACK_OWNER "StackKey:ptr" },
    { 0x1826, 0, 0, "StackWalk/StackKeyUser", STACK_OWNER "StackKey:ptr" },

    { 0x1A21, 0, 0, "ALPC/SendMessage", "MessageID:u32" },
    { 0x1A22, 0, 0, "ALPC/ReceiveMessage", "MessageID:u32" },
    { 0x1A23, 0, 0, "ALPC/WaitForReply", "MessageID:u32" },
    { 0x1A24, 0, 0, "ALPC/WaitForNewMessage", "IsServerPort:u32 PortName:wstr" },
    { 0x1A25, 0, 0, "ALPC/Unwait", "Status:u32" },
    { 0x1B20, 0, 0, "SplitIo/VolMgr", "ParentIrp:ptr ChildIrp:ptr" },
};

static const struct known_event image_id[] = {
    { 0, 0, 0, "ImageID",
      "ImageBase:ptr ImageSize:size ProcessID:u32 TimeDateStamp:u32 OriginalFileName:wstr" },
    { 32, 0, 0, "ImageID/None", "" },
    { 36, 0, 0, "ImageID/DbgID_RSDS", PDB },
    { 37, 0, 0, "ImageID/DbgID_ILRSDS", PDB },
    { 38, 0, 0, "ImageID/DbgPPDB", "ImageBase:ptr ProcessID:u32" },
    { 40, 0, 0, "ImageID/DbgDeterm", "ImageBase:ptr ProcessID:u32" },
    { 64, 0, 0, "ImageID/FileVersion",
      "ImageSize:u32 TimeDateStamp:u32 OrigFileName:wstr FileDescription:wstr FileVersion:wstr "
      "BinFileVersion:wstr VerLanguage:wstr ProductName:wstr CompanyName:wstr "
      "ProductVersion:wstr FileId:wstr ProgramId:wstr" },
};

static const struct known_event system_config[] = {
    { 32, 0, 0, "SysConfig/BuildInfo", "InstallDate:time BuildLab:wstr ProductName:wstr" },
    { 33, 0, 0, "SysConfig/SystemPaths", "SystemDirectory:wstr SystemWindowsDirectory:wstr" },
    { 34, 0, 0, "SysConfig/UnknownVolume", "Value:wstr" },
    { 35, 0, 0, "SysConfig/VolumeMapping", "NtPath:wstr DosPath:wstr" },
};

static const struct known_event metadata[] = {
    { 32, 0, 0, "MetaData/EventInfo", "ProviderGuid:guid _:guid EventID:u16 Version:u8" },
    { 33, 0, 0, "MetaData/EventMapInfo", "ProviderGuid:guid" },
};

static const struct known_event winsat[] = {
    { 33, 0, 0, "WinSat/WinSPR", NULL },
    { 35, 0, 0, "WinSat/Metrics", NULL },
    { 37, 0, 0, "WinSat/SystemConfig", NULL },
};
/* clang-format on */

const struct known_events kernel_events = { kernel, COUNT_OF(kernel) };
const struct known_events image_id_events = { image_id, COUNT_OF(image_id) };
const struct known_events system_config_events = { system_config, COUNT_OF(system_config) };
const struct known_events metadata_events = { metadata, COUNT_OF(metadata) };
const struct known_events winsat_events = { winsat, COUNT_OF(winsat) };
