// ns-3 as a peer for the packet simulator: each node of a leaf-spine fabric sends UDP packets to the node half the
// fabric away, at a fixed share of its rate. It prints the packet hops, and the CPU seconds of the simulation alone.
//
// It is kept lean: no queue disciplines, no IPv6, no tracing but a counter, and only the static routes that it needs.
// Usage: ns3_leaf_spine LEAVES SPINES NODES_PER_LEAF LOAD MICROSECONDS

#include <ns3/applications-module.h>
#include <ns3/core-module.h>
#include <ns3/internet-module.h>
#include <ns3/point-to-point-module.h>
#include <ns3/traffic-control-module.h>

#include <cstdio>
#include <ctime>
#include <vector>

using namespace ns3;

static const uint32_t PAYLOAD = 4096;
// UDP, IP and PPP.
static const uint32_t HEADER = 30;
static const uint16_t PORT = 9;
static uint64_t hops = 0;

static void CountHop(Ptr<const Packet>) { ++hops; }

static Ptr<Ipv4StaticRouting> RoutesOf(Ptr<Node> node) {
  return Ipv4StaticRoutingHelper().GetStaticRouting(node->GetObject<Ipv4>());
}

// Gives the cable the network 10.leaf.number.0/24.
static Ipv4InterfaceContainer Connect(Ptr<Node> lower, Ptr<Node> upper, uint32_t leaf, uint32_t number) {
  PointToPointHelper cable;
  cable.SetDeviceAttribute("DataRate", StringValue("100Gbps"));
  cable.SetDeviceAttribute("Mtu", UintegerValue(9000));
  cable.SetChannelAttribute("Delay", StringValue("1us"));
  NetDeviceContainer ends = cable.Install(lower, upper);
  for (uint32_t end = 0; end < 2; ++end) {
    ends.Get(end)->TraceConnectWithoutContext("PhyTxEnd", MakeCallback(&CountHop));
  }
  Ipv4AddressHelper addresses(Ipv4Address((10u << 24) | (leaf << 16) | (number << 8)), "255.255.255.0");
  Ipv4InterfaceContainer interfaces = addresses.Assign(ends);
  TrafficControlHelper().Uninstall(ends);
  return interfaces;
}

int main(int argc, char** argv) {
  if (argc != 6) {
    std::fprintf(stderr, "usage: ns3_leaf_spine LEAVES SPINES NODES_PER_LEAF LOAD MICROSECONDS\n");
    return 2;
  }
  const uint32_t leafCount = std::atoi(argv[1]);
  const uint32_t spineCount = std::atoi(argv[2]);
  const uint32_t nodesPerLeaf = std::atoi(argv[3]);
  const double load = std::atof(argv[4]);
  const Time duration = MicroSeconds(std::atoi(argv[5]));

  NodeContainer leaves(leafCount), spines(spineCount), nodes(leafCount * nodesPerLeaf);
  InternetStackHelper stack;
  stack.SetIpv6StackInstall(false);
  stack.SetRoutingHelper(Ipv4StaticRoutingHelper());
  stack.InstallAll();

  std::vector<Ipv4Address> addresses;
  for (uint32_t node = 0; node < nodes.GetN(); ++node) {
    const uint32_t leaf = node / nodesPerLeaf;
    Ipv4InterfaceContainer ends = Connect(nodes.Get(node), leaves.Get(leaf), leaf, node % nodesPerLeaf);
    RoutesOf(nodes.Get(node))->SetDefaultRoute(ends.GetAddress(1), ends.Get(0).second);
    addresses.push_back(ends.GetAddress(0));
  }
  for (uint32_t leaf = 0; leaf < leafCount; ++leaf) {
    const uint32_t farLeaf = (leaf + leafCount / 2) % leafCount;
    for (uint32_t spine = 0; spine < spineCount; ++spine) {
      Ipv4InterfaceContainer ends = Connect(leaves.Get(leaf), spines.Get(spine), leaf, nodesPerLeaf + spine);
      const Ipv4Address ofLeaf((10u << 24) | (leaf << 16));
      RoutesOf(spines.Get(spine))->AddNetworkRouteTo(ofLeaf, "255.255.0.0", ends.GetAddress(0), ends.Get(1).second);
      // As under d-mod-k, a node's place on its leaf chooses its spine.
      for (uint32_t place = spine; place < nodesPerLeaf; place += spineCount) {
        const Ipv4Address receiver = addresses[farLeaf * nodesPerLeaf + place];
        RoutesOf(leaves.Get(leaf))->AddHostRouteTo(receiver, ends.GetAddress(1), ends.Get(0).second);
      }
    }
  }

  PacketSinkHelper("ns3::UdpSocketFactory", InetSocketAddress(Ipv4Address::GetAny(), PORT)).Install(nodes);
  for (uint32_t node = 0; node < nodes.GetN(); ++node) {
    const Ipv4Address receiver = addresses[(node + nodes.GetN() / 2) % nodes.GetN()];
    OnOffHelper sender("ns3::UdpSocketFactory", InetSocketAddress(receiver, PORT));
    sender.SetConstantRate(DataRate(uint64_t(load * 100e9 * PAYLOAD / (PAYLOAD + HEADER))), PAYLOAD);
    sender.Install(nodes.Get(node));
  }

  Simulator::Stop(duration);
  const std::clock_t start = std::clock();
  Simulator::Run();
  std::printf("%llu %f\n", static_cast<unsigned long long>(hops), double(std::clock() - start) / CLOCKS_PER_SEC);
  Simulator::Destroy();
}
