<?xml version="1.0" encoding="utf-8"?>
<!-- A synthetic trace: no program was run, and every call and value is made up. -->
<Root>
  <Methods>
    <MethodInfoDetailed FunctionID="7FFC10002000" MethodName="Main" TypeName="Bakery.Program" ModulePath="C:\bakery\Bakery.dll" Token="6000001" />
    <MethodInfoDetailed FunctionID="7FFC10002048" MethodName="Load" TypeName="Bakery.Catalog" ModulePath="C:\bakery\Bakery.dll" Token="6000002" />
    <MethodInfoDetailed FunctionID="7FFC10002090" MethodName="Add" TypeName="Bakery.Catalog" ModulePath="C:\bakery\Bakery.dll" Token="6000003" />
    <MethodInfoDetailed FunctionID="7FFC100020D8" MethodName="Submit" TypeName="Bakery.Till" ModulePath="C:\bakery\Bakery.dll" Token="6000004" />
    <MethodInfoDetailed FunctionID="7FFC10002120" MethodName="Total" TypeName="Bakery.Pricing" ModulePath="C:\bakery\Bakery.dll" Token="6000005" />
    <MethodInfoDetailed FunctionID="7FFC10002168" MethodName="PriceLine" TypeName="Bakery.Pricing" ModulePath="C:\bakery\Bakery.dll" Token="6000006" />
    <MethodInfoDetailed FunctionID="7FFC100021B0" MethodName="Find" TypeName="Bakery.Catalog" ModulePath="C:\bakery\Bakery.dll" Token="6000007" />
    <MethodInfoDetailed FunctionID="7FFC100021F8" MethodName="Save" TypeName="Bakery.Data.Store" ModulePath="C:\bakery\Bakery.Data.dll" Token="6000008" />
    <MethodInfoDetailed FunctionID="7FFC10002240" MethodName="db_execute" TypeName="Bakery.Data.Native" ModulePath="C:\bakery\Bakery.Data.dll" Token="6000009" />
    <MethodInfoDetailed FunctionID="7FFC10002288" MethodName="OnRow" TypeName="Bakery.Data.Store" ModulePath="C:\bakery\Bakery.Data.dll" Token="600000A" />
    <MethodInfoDetailed FunctionID="7FFC100022D0" MethodName="Write" TypeName="Bakery.Log" ModulePath="C:\bakery\Bakery.dll" Token="600000B" />
    <MethodInfoDetailed FunctionID="7FFC10002318" MethodName="WriteLine" TypeName="System.Console" ModulePath="C:\bakery\System.Console.dll" Token="600000C" />
    <MethodInfoDetailed FunctionID="7FFC10002360" MethodName="WriteFile" TypeName="Interop.Kernel32" ModulePath="C:\bakery\System.Console.dll" Token="600000D" />
    <MethodInfoDetailed FunctionID="7FFC100023A8" MethodName="Run" TypeName="Bakery.Oven" ModulePath="C:\bakery\Bakery.dll" Token="600000E" />
    <MethodInfoDetailed FunctionID="7FFC100023F0" MethodName="Heat" TypeName="Bakery.Oven" ModulePath="C:\bakery\Bakery.dll" Token="600000F" />
    <MethodInfoDetailed FunctionID="7FFC10002438" MethodName="Bake" TypeName="Bakery.Oven" ModulePath="C:\bakery\Bakery.dll" Token="6000010" />
  </Methods>
  <Frames>
    <RootFrame ThreadId="4100" ThreadName="Main">
      <MethodFrameDetailed FunctionID="7FFC10002000" Sequence="1" Enter="AQAAAB0OAgAAAA4GAAAALQAtAGQAYQB5AAAADgcAAABtAG8AbgBkAGEAeQAAAA==" Leave="CAAAAAA=">
        <MethodFrameDetailed FunctionID="7FFC10002048" Sequence="2" Enter="AQAAAA4JAAAAbQBlAG4AdQAuAGMAcwB2AAAA" Leave="CAMAAAA=">
          <MethodFrameDetailed FunctionID="7FFC10002090" Sequence="3" Enter="AgAAAA4EAAAAcgB5AGUAAAANAAAAAAAADEA=" Leave="AQ==" />
          <MethodFrameDetailed FunctionID="7FFC10002090" Sequence="5" Enter="AgAAAA4GAAAAYgBhAGcAZQBsAAAADQAAAAAAAPQ/" Leave="AQ==" />
          <MethodFrameDetailed FunctionID="7FFC10002090" Sequence="7" Enter="AgAAAA4GAAAAcwBjAG8AbgBlAAAADQAAAAAAAABA" Leave="AQ==" />
        </MethodFrameDetailed>
        <MethodFrameDetailed FunctionID="7FFC100020D8" Sequence="10" Enter="AQAAABINAAAAQgBhAGsAZQByAHkALgBPAHIAZABlAHIAAAAEAAACAQAAAAMAAAAIAQAAAA4IAAAAdABhAGIAbABlACAANAAAAB0SAgAAABIMAAAAQgBhAGsAZQByAHkALgBMAGkAbgBlAAAABAAAAgEAAAACAAAADgQAAAByAHkAZQAAAAgBAAAAEgwAAABCAGEAawBlAHIAeQAuAEwAaQBuAGUAAAAEAAACAQAAAAIAAAAOBgAAAGIAYQBnAGUAbAAAAAgGAAAA" Leave="AgE=">
          <MethodFrameDetailed FunctionID="7FFC10002120" Sequence="11" Enter="AQAAABINAAAAQgBhAGsAZQByAHkALgBPAHIAZABlAHIAAAAEAAACAQAAAAMAAAAIAQAAAA4IAAAAdABhAGIAbABlACAANAAAAB0SAgAAABIMAAAAQgBhAGsAZQByAHkALgBMAGkAbgBlAAAABAAAAgEAAAACAAAADgQAAAByAHkAZQAAAAgBAAAAEgwAAABCAGEAawBlAHIAeQAuAEwAaQBuAGUAAAAEAAACAQAAAAIAAAAOBgAAAGIAYQBnAGUAbAAAAAgGAAAA" Leave="DQAAAAAAACZA">
            <MethodFrameDetailed FunctionID="7FFC10002168" Sequence="12" Enter="AQAAABIMAAAAQgBhAGsAZQByAHkALgBMAGkAbgBlAAAABAAAAgEAAAACAAAADgQAAAByAHkAZQAAAAgBAAAA" Leave="DQAAAAAAAAxA">
              <MethodFrameDetailed FunctionID="7FFC100021B0" Sequence="13" Enter="AQAAAA4EAAAAcgB5AGUAAAA=" Leave="Eg8AAABCAGEAawBlAHIAeQAuAFAAcgBvAGQAdQBjAHQAAAAEAAACAQAAAAIAAAAOBAAAAHIAeQBlAAAADQAAAAAAAAxA" />
            </MethodFrameDetailed>
            <MethodFrameDetailed FunctionID="7FFC10002168" Sequence="16" Enter="AQAAABIMAAAAQgBhAGsAZQByAHkALgBMAGkAbgBlAAAABAAAAgEAAAACAAAADgYAAABiAGEAZwBlAGwAAAAIBgAAAA==" Leave="DQAAAAAAAB5A">
              <MethodFrameDetailed FunctionID="7FFC100021B0" Sequence="17" Enter="AQAAAA4GAAAAYgBhAGcAZQBsAAAA" Leave="Eg8AAABCAGEAawBlAHIAeQAuAFAAcgBvAGQAdQBjAHQAAAAEAAACAQAAAAIAAAAOBgAAAGIAYQBnAGUAbAAAAA0AAAAAAAD0Pw==" />
            </MethodFrameDetailed>
          </MethodFrameDetailed>
          <MethodFrameDetailed FunctionID="7FFC100021F8" Sequence="21" Enter="AQAAABINAAAAQgBhAGsAZQByAHkALgBPAHIAZABlAHIAAAAEAAACAQAAAAMAAAAIAQAAAA4IAAAAdABhAGIAbABlACAANAAAAB0SAgAAABIMAAAAQgBhAGsAZQByAHkALgBMAGkAbgBlAAAABAAAAgEAAAACAAAADgQAAAByAHkAZQAAAAgBAAAAEgwAAABCAGEAawBlAHIAeQAuAEwAaQBuAGUAAAAEAAACAQAAAAIAAAAOBgAAAGIAYQBnAGUAbAAAAAgGAAAA" Leave="AQ==">
            <UnmanagedTransitionFrame FunctionID="7FFC10002240" Sequence="22" Kind="M2U">
              <UnmanagedTransitionFrame FunctionID="7FFC10002288" Sequence="23" Kind="U2M">
                <MethodFrameDetailed FunctionID="7FFC10002288" Sequence="24" Enter="AQAAAAgBAAAA" Leave="AgE=" />
              </UnmanagedTransitionFrame>
            </UnmanagedTransitionFrame>
          </MethodFrameDetailed>
          <MethodFrameDetailed FunctionID="7FFC100022D0" Sequence="29" Enter="AQAAAA4OAAAAbwByAGQAZQByACAAMQAgAHMAYQB2AGUAZAAAAA==" Leave="AQ==">
            <MethodFrameDetailed FunctionID="7FFC10002318" Sequence="30" Enter="AQAAAA4OAAAAbwByAGQAZQByACAAMQAgAHMAYQB2AGUAZAAAAA==" Leave="AQ==">
              <UnmanagedTransitionFrame FunctionID="7FFC10002360" Sequence="31" Kind="M2U" />
            </MethodFrameDetailed>
          </MethodFrameDetailed>
        </MethodFrameDetailed>
        <MethodFrameDetailed FunctionID="7FFC100020D8" Sequence="36" Enter="AQAAABINAAAAQgBhAGsAZQByAHkALgBPAHIAZABlAHIAAAAEAAACAQAAAAMAAAAIAgAAAA4IAAAAYwBvAHUAbgB0AGUAcgAAAB0SAQAAABIMAAAAQgBhAGsAZQByAHkALgBMAGkAbgBlAAAABAAAAgEAAAACAAAADgYAAABzAGMAbwBuAGUAAAAIAgAAAA==" Leave="AgE=">
          <MethodFrameDetailed FunctionID="7FFC10002120" Sequence="37" Enter="AQAAABINAAAAQgBhAGsAZQByAHkALgBPAHIAZABlAHIAAAAEAAACAQAAAAMAAAAIAgAAAA4IAAAAYwBvAHUAbgB0AGUAcgAAAB0SAQAAABIMAAAAQgBhAGsAZQByAHkALgBMAGkAbgBlAAAABAAAAgEAAAACAAAADgYAAABzAGMAbwBuAGUAAAAIAgAAAA==" Leave="DQAAAAAAABBA">
            <MethodFrameDetailed FunctionID="7FFC10002168" Sequence="38" Enter="AQAAABIMAAAAQgBhAGsAZQByAHkALgBMAGkAbgBlAAAABAAAAgEAAAACAAAADgYAAABzAGMAbwBuAGUAAAAIAgAAAA==" Leave="DQAAAAAAABBA">
              <MethodFrameDetailed FunctionID="7FFC100021B0" Sequence="39" Enter="AQAAAA4GAAAAcwBjAG8AbgBlAAAA" Leave="Eg8AAABCAGEAawBlAHIAeQAuAFAAcgBvAGQAdQBjAHQAAAAEAAACAQAAAAIAAAAOBgAAAHMAYwBvAG4AZQAAAA0AAAAAAAAAQA==" />
            </MethodFrameDetailed>
          </MethodFrameDetailed>
          <MethodFrameDetailed FunctionID="7FFC100021F8" Sequence="43" Enter="AQAAABINAAAAQgBhAGsAZQByAHkALgBPAHIAZABlAHIAAAAEAAACAQAAAAMAAAAIAgAAAA4IAAAAYwBvAHUAbgB0AGUAcgAAAB0SAQAAABIMAAAAQgBhAGsAZQByAHkALgBMAGkAbgBlAAAABAAAAgEAAAACAAAADgYAAABzAGMAbwBuAGUAAAAIAgAAAA==" Leave="AQ==">
            <UnmanagedTransitionFrame FunctionID="7FFC10002240" Sequence="44" Kind="M2U">
              <UnmanagedTransitionFrame FunctionID="7FFC10002288" Sequence="45" Kind="U2M">
                <MethodFrameDetailed FunctionID="7FFC10002288" Sequence="46" Enter="AQAAAAgCAAAA" Leave="AgE=" />
              </UnmanagedTransitionFrame>
            </UnmanagedTransitionFrame>
          </MethodFrameDetailed>
          <MethodFrameDetailed FunctionID="7FFC100022D0" Sequence="51" Enter="AQAAAA4OAAAAbwByAGQAZQByACAAMgAgAHMAYQB2AGUAZAAAAA==" Leave="AQ==">
            <MethodFrameDetailed FunctionID="7FFC10002318" Sequence="52" Enter="AQAAAA4OAAAAbwByAGQAZQByACAAMgAgAHMAYQB2AGUAZAAAAA==" Leave="AQ==">
              <UnmanagedTransitionFrame FunctionID="7FFC10002360" Sequence="53" Kind="M2U" />
            </MethodFrameDetailed>
          </MethodFrameDetailed>
        </MethodFrameDetailed>
        <MethodFrameDetailed FunctionID="7FFC100020D8" Sequence="58" Enter="AQAAABINAAAAQgBhAGsAZQByAHkALgBPAHIAZABlAHIAAAAEAAACAQAAAAMAAAAIAwAAAA4IAAAAdABhAGIAbABlACAAOQAAAB0SAQAAABIMAAAAQgBhAGsAZQByAHkALgBMAGkAbgBlAAAABAAAAgEAAAACAAAADgoAAABjAHIAbwBpAHMAcwBhAG4AdAAAAAgCAAAA" Leave="AgA=">
          <MethodFrameDetailed FunctionID="7FFC10002120" Sequence="59" Enter="AQAAABINAAAAQgBhAGsAZQByAHkALgBPAHIAZABlAHIAAAAEAAACAQAAAAMAAAAIAwAAAA4IAAAAdABhAGIAbABlACAAOQAAAB0SAQAAABIMAAAAQgBhAGsAZQByAHkALgBMAGkAbgBlAAAABAAAAgEAAAACAAAADgoAAABjAHIAbwBpAHMAcwBhAG4AdAAAAAgCAAAA">
            <MethodFrameDetailed FunctionID="7FFC10002168" Sequence="60" Enter="AQAAABIMAAAAQgBhAGsAZQByAHkALgBMAGkAbgBlAAAABAAAAgEAAAACAAAADgoAAABjAHIAbwBpAHMAcwBhAG4AdAAAAAgCAAAA">
              <MethodFrameDetailed FunctionID="7FFC100021B0" Sequence="61" Enter="AQAAAA4KAAAAYwByAG8AaQBzAHMAYQBuAHQAAAA=" />
            </MethodFrameDetailed>
          </MethodFrameDetailed>
          <MethodFrameDetailed FunctionID="7FFC100022D0" Sequence="65" Enter="AQAAAA4bAAAAbgBvACAAcwB1AGMAaAAgAHAAcgBvAGQAdQBjAHQAOgAgAGMAcgBvAGkAcwBzAGEAbgB0AAAA" Leave="AQ==">
            <MethodFrameDetailed FunctionID="7FFC10002318" Sequence="66" Enter="AQAAAA4bAAAAbgBvACAAcwB1AGMAaAAgAHAAcgBvAGQAdQBjAHQAOgAgAGMAcgBvAGkAcwBzAGEAbgB0AAAA" Leave="AQ==">
              <UnmanagedTransitionFrame FunctionID="7FFC10002360" Sequence="67" Kind="M2U" />
            </MethodFrameDetailed>
          </MethodFrameDetailed>
        </MethodFrameDetailed>
      </MethodFrameDetailed>
    </RootFrame>
    <RootFrame ThreadId="4212" ThreadName="Oven">
      <MethodFrameDetailed FunctionID="7FFC100023A8" Sequence="1" Enter="AAAAAA==">
        <MethodFrameDetailed FunctionID="7FFC100023F0" Sequence="2" Enter="AQAAAA0AAAAAAIBrQA==" Leave="AQ==" />
        <MethodFrameDetailed FunctionID="7FFC10002438" Sequence="4" Enter="AQAAAAgDAAAA" Leave="CCQAAAA=">
          <MethodFrameDetailed FunctionID="7FFC10002438" Sequence="5" Enter="AQAAAAgCAAAA" Leave="CBgAAAA=">
            <MethodFrameDetailed FunctionID="7FFC10002438" Sequence="6" Enter="AQAAAAgBAAAA" Leave="CAwAAAA=" />
          </MethodFrameDetailed>
        </MethodFrameDetailed>
        <MethodFrameDetailed FunctionID="7FFC100022D0" Sequence="10" Enter="AQAAAA4MAAAAYgBhAHQAYwBoACAAcgBlAGEAZAB5AAAA" Leave="AQ==">
          <MethodFrameDetailed FunctionID="7FFC10002318" Sequence="11" Enter="AQAAAA4MAAAAYgBhAHQAYwBoACAAcgBlAGEAZAB5AAAA" Leave="AQ==">
            <UnmanagedTransitionFrame FunctionID="7FFC10002360" Sequence="12" Kind="M2U" />
          </MethodFrameDetailed>
        </MethodFrameDetailed>
      </MethodFrameDetailed>
    </RootFrame>
  </Frames>
  <?exception ThreadId="4100" Type="System.Collections.Generic.KeyNotFoundException" Sequence="1" Status="Caught" ThrownFrame="61" HandledFrame="58"?>
</Root>
