// Computes a source of a nettrace file with TraceEvent, the library under PerfView.
//
//     Peer cpu|thread-time|activities|exceptions|alloc FILE [--total]
//
// prints its folded stacks, as `stackdive export --to folded` does, or only their total.
using Microsoft.Diagnostics.Symbols;
using Microsoft.Diagnostics.Tracing;
using Microsoft.Diagnostics.Tracing.Etlx;
using Microsoft.Diagnostics.Tracing.EventPipe;
using Microsoft.Diagnostics.Tracing.Parsers.Clr;
using Microsoft.Diagnostics.Tracing.Stacks;

if (args.Length < 2 || args[0] is not ("cpu" or "thread-time" or "activities" or "exceptions" or "alloc"))
{
    Console.Error.WriteLine("usage: Peer cpu|thread-time|activities|exceptions|alloc FILE [--total]");
    return 2;
}

string index = Path.Combine(Path.GetTempPath(), $"peer-{Environment.ProcessId}.etlx");
try
{
    using var log = new TraceLog(TraceLog.CreateFromEventPipeDataFile(args[1], index));
    var stacks = new MutableTraceEventStackSource(log) { OnlyManagedCodeStacks = true };
    if (args[0] is "thread-time" or "activities")
        AddThreadTime(log, stacks, withActivities: args[0] == "activities");
    else
        AddEvents(log, stacks, args[0]);
    Print(stacks, onlyTotal: args.Contains("--total"));
}
finally
{
    File.Delete(index);
}
return 0;

static void AddThreadTime(TraceLog log, MutableTraceEventStackSource stacks, bool withActivities)
{
    using var symbols = new SymbolReader(TextWriter.Null, "");
    if (withActivities)
    {
        new SampleProfilerThreadTimeComputer(log, symbols).GenerateThreadTimeStacks(stacks);
        return;
    }

    // That computer throws when activities are turned off, so this is its rule on its own: what a
    // thread was last seen doing lasts until it is seen again.
    var last = new (double Time, StackSourceCallStackIndex Stack)?[log.Threads.Count];
    var sample = new StackSourceSample(stacks);
    var managed = stacks.Interner.FrameIntern("CPU_TIME");
    var unmanaged = stacks.Interner.FrameIntern("UNMANAGED_CODE_TIME");
    void Observe(TraceEvent data, bool isManaged)
    {
        int thread = (int)data.Thread().ThreadIndex;
        if (last[thread] is var (time, stack))
        {
            (sample.TimeRelativeMSec, sample.StackIndex) = (time, stack);
            sample.Metric = (float)(data.TimeStampRelativeMSec - time);
            stacks.AddSample(sample);
        }
        last[thread] = (data.TimeStampRelativeMSec, stacks.Interner.CallStackIntern(
            isManaged ? managed : unmanaged, stacks.GetCallStack(data.CallStackIndex(), data)));
    }

    var events = log.Events.GetSource();
    new SampleProfilerTraceEventParser(events).ThreadSample +=
        data => Observe(data, data.Type == ClrThreadSampleType.Managed);
    events.Clr.GCAllocationTick += data => Observe(data, true);
    events.Clr.GCSampledObjectAllocation += data => Observe(data, true);
    events.Process();
    stacks.DoneAddingSamples();
}

static void AddEvents(TraceLog log, MutableTraceEventStackSource stacks, string source)
{
    var sample = new StackSourceSample(stacks);
    void Add(TraceEvent data, float weight, params string[] leaves)
    {
        sample.StackIndex = stacks.GetCallStack(data.CallStackIndex(), data);
        foreach (string leaf in leaves)
            sample.StackIndex = stacks.Interner.CallStackIntern(stacks.Interner.FrameIntern(leaf), sample.StackIndex);
        (sample.TimeRelativeMSec, sample.Metric) = (data.TimeStampRelativeMSec, weight);
        stacks.AddSample(sample);
    }

    var events = log.Events.GetSource();
    if (source == "cpu")
        new SampleProfilerTraceEventParser(events).ThreadSample += data =>
        {
            if (data.Type == ClrThreadSampleType.Managed)
                Add(data, 1);
        };
    else if (source == "exceptions")
        events.Clr.ExceptionStart += data => Add(data, 1, $"Throw({data.ExceptionType}) {data.ExceptionMessage}");
    else
        events.Clr.GCAllocationTick += data => Add(data, data.AllocationAmount64,
            data.AllocationKind == GCAllocationKind.Large ? [$"Type {data.TypeName}", "LargeObject"] : [$"Type {data.TypeName}"]);
    events.Process();
    stacks.DoneAddingSamples();
}

static void Print(StackSource stacks, bool onlyTotal)
{
    var weights = new Dictionary<StackSourceCallStackIndex, double>();
    stacks.ForEach(sample => weights[sample.StackIndex] = weights.GetValueOrDefault(sample.StackIndex) + sample.Metric);
    if (onlyTotal)
    {
        Console.WriteLine($"{weights.Values.Sum():0.####}");
        return;
    }

    var lines = new SortedDictionary<string, double>(StringComparer.Ordinal);
    foreach (var (leaf, weight) in weights)
    {
        var names = new Stack<string>();
        for (var stack = leaf; stack != StackSourceCallStackIndex.Invalid; stack = stacks.GetCallerIndex(stack))
            names.Push(stacks.GetFrameName(stacks.GetFrameIndex(stack), false).Replace(';', ':').ReplaceLineEndings(" "));
        string line = string.Join(';', names);
        lines[line] = lines.GetValueOrDefault(line) + weight;
    }
    using var output = new StreamWriter(Console.OpenStandardOutput());
    foreach (var (line, weight) in lines)
        output.WriteLine($"{line} {weight:0.####}");
}
