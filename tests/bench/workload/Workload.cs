// Records a real nettrace of about the wanted size, by running itself under the runtime's EventPipe.
//
//     Workload FILE MEGABYTES
//
// 240 megabytes are about five million events: thread samples of a few busy and many waiting
// threads, allocations, exceptions, tasks, and requests of its own EventSource.
using System.Diagnostics;
using System.Diagnostics.Tracing;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

if (args.Length != 2 || !double.TryParse(args[1], out double megabytes))
{
    Console.Error.WriteLine("usage: Workload FILE MEGABYTES");
    return 2;
}
string path = Path.GetFullPath(args[0]);

if (Environment.GetEnvironmentVariable("DOTNET_EventPipeOutputPath") == path)
{
    Server.RunUntil(() => new FileInfo(path).Length >= megabytes * 1e6);
    return 0;
}

var recorded = new ProcessStartInfo(Environment.ProcessPath!);
if (Path.GetFileNameWithoutExtension(Environment.ProcessPath) == "dotnet")
    recorded.ArgumentList.Add(typeof(Server).Assembly.Location);
recorded.ArgumentList.Add(path);
recorded.ArgumentList.Add(args[1]);
recorded.Environment["DOTNET_EnableEventPipe"] = "1";
recorded.Environment["DOTNET_EventPipeOutputPath"] = path;
recorded.Environment["DOTNET_EventPipeOutputStreaming"] = "1";
recorded.Environment["DOTNET_EventPipeConfig"] = string.Join(',',
    "Microsoft-DotNETCore-SampleProfiler:0:5", "Microsoft-Windows-DotNETRuntime:0xC019:5",
    "System.Threading.Tasks.TplEventSource:0x1C3:5", "Workload:0xFFFFFFFF:5");
using var child = Process.Start(recorded)!;
child.WaitForExit();
return child.ExitCode;

[EventSource(Name = "Workload")]
sealed class Events : EventSource
{
    public static readonly Events Log = new();

    [Event(1)] public void RequestStart(string route) => WriteEvent(1, route);
    [Event(2)] public void RequestStop(int status) => WriteEvent(2, status);
    [Event(3)] public void Query(string text) => WriteEvent(3, text);
}

static class Server
{
    const int WaitingThreads = 60, Clients = 4;
    static readonly object Gate = new();
    static object kept;

    public static void RunUntil(Func<bool> isDone)
    {
        for (int i = 0; i < WaitingThreads; i++)
        {
            var random = new Random(i);
            new Thread(() => Wait(random)) { IsBackground = true }.Start();
        }
        using var stop = new CancellationTokenSource();
        var clients = Enumerable.Range(0, Clients).Select(seed => Task.Run(() => Serve(new Random(seed), stop.Token))).ToArray();
        while (!isDone())
            Thread.Sleep(20);
        stop.Cancel();
        Task.WaitAll(clients);
    }

    static void Wait(Random random)
    {
        while (true)
            Parse(random.Next(256), () => Thread.Sleep(random.Next(5, 200)));
    }

    static async Task Serve(Random random, CancellationToken stop)
    {
        while (!stop.IsCancellationRequested)
        {
            int route = random.Next(256);
            await Task.Run(() => Handle(route, random.Next(40) == 0));
        }
    }

    static void Handle(int route, bool fails)
    {
        Events.Log.RequestStart($"/api/catalogue/items/{route}?fields=title,price,stock");
        try
        {
            Parse(route, () => Compute(route, fails));
            Events.Log.RequestStop(200);
        }
        catch (InvalidOperationException)
        {
            Events.Log.RequestStop(500);
        }
    }

    // The bits of a route choose its path through these two, which makes many distinct stacks.
    [MethodImpl(NoInlining | NoOptimization)]
    static void Parse(int route, Action work) => (route == 0 ? (_, _) => work() : Next(route))(route / 2, work);

    [MethodImpl(NoInlining | NoOptimization)]
    static void Render(int route, Action work) => (route == 0 ? (_, _) => work() : Next(route))(route / 2, work);

    static Action<int, Action> Next(int route) => route % 2 == 0 ? Parse : Render;

    [MethodImpl(NoInlining)]
    static void Compute(int route, bool fails)
    {
        var bytes = new byte[20_000];
        for (int i = 1; i < bytes.Length; i++)
            bytes[i] = (byte)(bytes[i - 1] * 31 + route);
        lock (Gate)
            kept = bytes;
        Events.Log.Query($"SELECT title, price, stock FROM items JOIN shelves USING (shelf) WHERE item = {route}");
        if (fails)
            throw new InvalidOperationException($"Route {route % 8} is closed.");
    }
}
