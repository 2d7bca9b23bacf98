// Plays a file of the `flows` example in SimGrid, as plain max-min sharing. It prints each flow's finish time, and
// on standard error the processor's seconds for the simulation alone.

#include <simgrid/s4u.hpp>

#include <cstdio>
#include <ctime>
#include <fstream>
#include <map>
#include <sstream>

namespace s4u = simgrid::s4u;

struct Flow {
  double start;
  std::uint64_t bytes;
  s4u::Host* sender;
  s4u::Host* receiver;
  s4u::CommPtr transfer;
};

// SimGrid keeps one route for a pair of hosts, so every flow has a pair in a small zone of its own.
static Flow add_flow(s4u::NetZone* world, std::size_t number, const std::vector<s4u::LinkInRoute>& route) {
  const std::string name = std::to_string(number);
  s4u::NetZone* zone = s4u::create_full_zone("flow" + name)->set_parent(world);
  Flow flow{};
  flow.sender = zone->create_host("sender" + name, 1)->seal();
  flow.receiver = zone->create_host("receiver" + name, 1)->seal();
  zone->add_route(flow.sender->get_netpoint(), flow.receiver->get_netpoint(), nullptr, nullptr, route, false);
  zone->seal();
  return flow;
}

static std::vector<Flow> read_flows(const char* path) {
  s4u::NetZone* world = s4u::create_empty_zone("world");
  std::map<std::string, s4u::Link*> links;
  std::vector<Flow> flows;
  double start = 0;
  std::ifstream file(path);
  std::string line;
  while (std::getline(file, line)) {
    std::istringstream words(line);
    std::string keyword;
    std::string link;
    words >> keyword;
    if (keyword == "start") {
      words >> start;
    } else if (keyword == "link") {
      double rate = 0;
      words >> link >> rate;
      // With a latency, SimGrid would weigh flows by their round trips.
      links[link] = world->create_link(link, rate)->set_latency(0)->seal();
    } else if (keyword == "flow") {
      std::uint64_t bytes = 0;
      words >> bytes;
      std::vector<s4u::LinkInRoute> route;
      while (words >> link) route.emplace_back(links.at(link));
      Flow flow = add_flow(world, flows.size(), route);
      flow.start = start;
      flow.bytes = bytes;
      flows.push_back(flow);
    }
  }
  world->seal();
  return flows;
}

int main(int argc, char** argv) {
  s4u::Engine engine(&argc, argv);
  std::vector<Flow> flows = read_flows(argv[1]);

  const std::clock_t before = std::clock();
  s4u::Actor::create("starter", flows.front().sender, [&flows] {
    for (Flow& flow : flows) {
      s4u::this_actor::sleep_until(flow.start);
      flow.transfer = s4u::Comm::sendto_async(flow.sender, flow.receiver, flow.bytes);
    }
    for (Flow& flow : flows) flow.transfer->wait();
  });
  engine.run();
  std::fprintf(stderr, "seconds=%f\n", static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC);
  for (const Flow& flow : flows) std::printf("%.17g\n", flow.transfer->get_finish_time());
}
