// The program behind demo.nettrace: a toy shop with one fault for each source to find.
using System.Diagnostics.Tracing;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace Bookshop;

record Book(string Title, int Cents);

sealed class OutOfStockException(string title) : Exception($"'{title}' is out of stock");

sealed class PaymentException(Exception cause) : Exception("The payment failed", cause);

[EventSource(Name = "Bookshop")]
sealed class ShopEvents : EventSource
{
    public static readonly ShopEvents Log = new();

    [Event(1)] public void OrderStart(string query) => WriteEvent(1, query);
    [Event(2)] public void OrderStop(int status) => WriteEvent(2, status);
    [Event(3)] public void PaymentStart(int cents) => WriteEvent(3, cents);
    [Event(4)] public void PaymentStop() => WriteEvent(4);
}

static class Catalog
{
    static readonly string[] Words =
        ["river", "winter", "garden", "atlas", "letters", "orchard", "harbour", "lantern"];

    [MethodImpl(NoInlining)]
    public static List<Book> Import(int count)
    {
        var random = new Random(7);
        var books = new List<Book>();
        for (int row = 1; row <= count; row++)
        {
            var title = string.Join(' ', random.GetItems(Words, 4));
            try
            {
                books.Add(new Book(title, ParsePrice(row % 125 == 0 ? "n/a" : $"{500 + row}")));
            }
            catch (FormatException)
            {
                // A book without a price is not for sale.
            }
        }
        return books;
    }

    [MethodImpl(NoInlining)]
    static int ParsePrice(string text) =>
        int.TryParse(text, out int cents) ? cents : throw new FormatException($"'{text}' is no price");

    // Allocates: it copies the whole listing for every line.
    [MethodImpl(NoInlining)]
    public static string RenderListing(List<Book> books)
    {
        string listing = "";
        foreach (var book in books.Take(600))
            listing += $"{book.Title}: {book.Cents}\n";
        return listing;
    }
}

static class Search
{
    [MethodImpl(NoInlining)]
    public static Book FindClosest(List<Book> books, string query)
    {
        Book best = books[0];
        int least = int.MaxValue;
        foreach (var book in books)
        {
            int distance = EditDistance(book.Title, query);
            if (distance < least)
                (best, least) = (book, distance);
        }
        return best;
    }

    // Hot: every search compares the query with every title.
    [MethodImpl(NoInlining)]
    static int EditDistance(string a, string b)
    {
        Span<int> row = stackalloc int[b.Length + 1];
        for (int j = 0; j <= b.Length; j++)
            row[j] = j;
        for (int i = 1; i <= a.Length; i++)
        {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= b.Length; j++)
            {
                int replaced = diagonal + (a[i - 1] == b[j - 1] ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.Min(replaced, Math.Min(row[j], row[j - 1]) + 1);
            }
        }
        return row[b.Length];
    }

    [MethodImpl(NoInlining)]
    public static int BuildSuggestions(List<Book> books)
    {
        int total = 0;
        foreach (var book in books.Take(40))
            total += FindClosest(books, book.Title + "s").Cents;
        return total;
    }
}

static class Stock
{
    static readonly object Ledger = new();

    // Contended: it writes to a slow store while it holds the lock.
    [MethodImpl(NoInlining)]
    public static void Reserve(Book book, int order)
    {
        lock (Ledger)
            WriteLedger();
        if (order % 4 == 3)
            throw new OutOfStockException(book.Title);
    }

    [MethodImpl(NoInlining)]
    static void WriteLedger() => Thread.Sleep(12);
}

static class Payments
{
    public static async Task Charge(int cents, int order)
    {
        ShopEvents.Log.PaymentStart(cents);
        try
        {
            await Task.Delay(40);
            Confirm(order);
        }
        finally
        {
            ShopEvents.Log.PaymentStop();
        }
    }

    [MethodImpl(NoInlining)]
    static void Confirm(int order)
    {
        try
        {
            AskBank(order);
        }
        catch (TimeoutException timeout)
        {
            throw new PaymentException(timeout);
        }
    }

    [MethodImpl(NoInlining)]
    static void AskBank(int order)
    {
        if (order == 2)
            throw new TimeoutException("The bank did not answer");
    }
}

static class Program
{
    static async Task HandleOrder(List<Book> books, int order)
    {
        string query = books[order * 31].Title[1..];
        int status = 200;
        ShopEvents.Log.OrderStart(query);
        try
        {
            var book = Search.FindClosest(books, query);
            Stock.Reserve(book, order);
            await Payments.Charge(book.Cents, order);
        }
        catch (Exception failure) when (failure is OutOfStockException or PaymentException)
        {
            status = 409;
        }
        ShopEvents.Log.OrderStop(status);
    }

    static void Main()
    {
        var books = Catalog.Import(1500);
        Catalog.RenderListing(books);
        GC.Collect();
        Search.BuildSuggestions(books);

        ThreadPool.SetMinThreads(4, 4);
        ThreadPool.SetMaxThreads(4, 4);
        Task.WaitAll(Enumerable.Range(0, 8).Select(order => Task.Run(() => HandleOrder(books, order))));
    }
}
