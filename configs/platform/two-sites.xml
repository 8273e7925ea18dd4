<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <zone id="campus" routing="Full">
    <host id="head" speed="1Gf"/>
    <host id="desk-1" speed="2Gf" core="2" speed_file="desk.profile"/>
    <host id="desk-2" speed="2Gf" core="2"/>
    <host id="server" speed="4Gf" core="4"/>
    <link id="office" bandwidth="1Gbps" latency="0.2ms"/>
    <link id="uplink" bandwidth="100Mbps" latency="8ms" state_file="uplink.profile"/>
    <route src="head" dst="desk-1"><link_ctn id="office"/></route>
    <route src="head" dst="desk-2"><link_ctn id="office"/></route>
    <route src="head" dst="server"><link_ctn id="office"/><link_ctn id="uplink"/></route>
  </zone>
</platform>
