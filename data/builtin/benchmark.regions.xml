<?xml version="1.0" encoding="utf-8"?>
<!-- This joins the built-in regions in a trace that has the events of BenchmarkDotNet's engine. -->
<InstrumentationManifest>
  <Instrumentation>
    <Regions>
      <RegionRoot Guid="{7c5d1fe0-57ac-4d1e-9a00-000000000100}" Name="BenchmarkDotNet">

        <!-- The events are WorkloadActual/Start and Stop. A benchmark may use any thread. -->
        <Region Guid="{7c5d1fe0-57ac-4d1e-9a00-000000000101}" Name="Measured">
          <Start><Event Provider="{b72d0890-7a18-5b01-3bbd-89af5f3b954f}" Id="15"/></Start>
          <Stop><Event Provider="{b72d0890-7a18-5b01-3bbd-89af5f3b954f}" Id="16"/></Stop>
          <Match><Event PID="true" AllThreads="true"/></Match>
        </Region>

      </RegionRoot>
    </Regions>
  </Instrumentation>
</InstrumentationManifest>
