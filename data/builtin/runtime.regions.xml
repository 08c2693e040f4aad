<?xml version="1.0" encoding="utf-8"?>
<!-- The regions that apply when no file is given. Every event is the .NET runtime's. -->
<InstrumentationManifest>
  <Instrumentation>
    <Regions>
      <RegionRoot Guid="{7c5d1fe0-57ac-4d1e-9a00-000000000000}" Name="Runtime">

        <!-- No version is named, because a tiered recompilation ends with a newer one. -->
        <Region Guid="{7c5d1fe0-57ac-4d1e-9a00-000000000001}" Name="JIT">
          <Start><Event Provider="{e13c0d23-ccbc-4e12-931b-d9cc2eee27e4}" Id="145"/></Start>
          <Stop><Event Provider="{e13c0d23-ccbc-4e12-931b-d9cc2eee27e4}" Id="143"/></Stop>
          <Match><Event PID="true" TID="true"><Payload FieldName="MethodID"/></Event></Match>
          <Naming>
            <PayloadBased NameField="MethodNamespace"/>
            <PayloadBased NameField="MethodName"/>
          </Naming>
          <Metadata>
            <WhenEmpty>nothing was compiled, or keyword 0x10 was not on at level 5</WhenEmpty>
          </Metadata>
        </Region>

        <!--
          Reasons 1 and 6 are a collection and its preparation. Other suspensions, above all the
          sampler's, must still take their own stops. A background collection resumes the program
          from another thread, so the thread is only a preference.
        -->
        <Region Guid="{7c5d1fe0-57ac-4d1e-9a00-000000000002}" Name="GC pauses">
          <Start>
            <Event Provider="{e13c0d23-ccbc-4e12-931b-d9cc2eee27e4}" Id="9"/>
            <PayloadIdentifier FieldName="Reason" FieldValue="1"/>
          </Start>
          <Start>
            <Event Provider="{e13c0d23-ccbc-4e12-931b-d9cc2eee27e4}" Id="9"/>
            <PayloadIdentifier FieldName="Reason" FieldValue="6"/>
          </Start>
          <Start Discard="true">
            <Event Provider="{e13c0d23-ccbc-4e12-931b-d9cc2eee27e4}" Id="9"/>
          </Start>
          <Stop><Event Provider="{e13c0d23-ccbc-4e12-931b-d9cc2eee27e4}" Id="3"/></Stop>
          <Match><Event PID="true" PreferTID="true"/></Match>
          <Naming><PayloadBased NameField="Reason"/></Naming>
          <Metadata>
            <WhenEmpty>no collection ran, or keyword 0x1 was not on</WhenEmpty>
          </Metadata>
        </Region>

        <Region Guid="{7c5d1fe0-57ac-4d1e-9a00-000000000003}" Name="Assembly loading">
          <Start><Event Provider="{e13c0d23-ccbc-4e12-931b-d9cc2eee27e4}" Id="290"/></Start>
          <Stop><Event Provider="{e13c0d23-ccbc-4e12-931b-d9cc2eee27e4}" Id="291"/></Stop>
          <Match><Event PID="true" TID="true"/></Match>
          <Naming><PayloadBased NameField="AssemblyName"/></Naming>
          <Metadata>
            <WhenEmpty>loads are timed only by .NET 5 or later, with keyword 0x4</WhenEmpty>
          </Metadata>
        </Region>

      </RegionRoot>
    </Regions>
  </Instrumentation>
</InstrumentationManifest>
