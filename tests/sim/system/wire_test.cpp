// A Wire times frames by arithmetic. Here SimGrid times the same frames, with a comm for each.
#include "sim/runtime/wire.hpp"

#include <gtest/gtest.h>
#include <simgrid/s4u.hpp>

#include "base/random.hpp"
#include "sim/runtime/platform.hpp"
#include "sim/runtime/simgrid_names.hpp"

namespace gridq::sim {
namespace {

struct Offer {
  Time time;
  Bytes size;
};

/// Dense enough to queue, and sparse enough for the link to idle. None is near second 5.
std::vector<Offer> random_offers() {
  Random random{1};
  std::vector<Offer> offers;
  for (const double start : {0.0, 6.0}) {
    for (double time = start; time < start + 3; time += random.exponential(0.008)) {
      offers.push_back({Time{time}, Bytes{60 + random.below(1500)}});
    }
  }
  return offers;
}

/// As an agent's sender does: one frame whenever the wire takes it.
class WireSender {
 public:
  WireSender(Calendar& calendar, const s4u::Link& link, const std::vector<Offer>& offers)
      : wire_(calendar, link,
              {[this] { drain(); },
               [this, &calendar](const Frame& /*frame*/) {
                 arrivals.push_back(calendar.now().seconds());
               }}) {
    for (const Offer& offer : offers) {
      calendar.at(offer.time, [this, offer] {
        waiting_.push_back(offer.size);
        drain();
      });
    }
  }

  std::vector<double> arrivals;

 private:
  void drain() {
    for (; !waiting_.empty() && wire_.ready(); waiting_.pop_front()) {
      wire_.send({.payload = {.size = waiting_.front()}});
    }
  }

  Wire wire_;
  std::deque<Bytes> waiting_;
};

/// A comm starts once the one before has had its transmission time, so latency overlaps.
void send_as_comms(s4u::Host* from, s4u::Host* to, const s4u::Link& link,
                   const std::vector<Offer>& offers, std::vector<double>& arrivals) {
  for (const Offer& offer : offers) {
    s4u::this_actor::sleep_until(offer.time.seconds());
    add_actor(*from, "packet", [=, &arrivals] {
      s4u::Comm::sendto(from, to, offer.size.value());
      arrivals.push_back(s4u::Engine::get_clock());
    });
    s4u::this_actor::sleep_for(offer.size.real() / link.get_bandwidth());
  }
}

TEST(Wire, DeliversWhenOneSimGridCommPerPacketWould) {
  s4u::Engine& engine = load_platform({.xml = R"(<?xml version='1.0'?>
      <!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
      <platform version="4.1"><zone id="pair" routing="Full">
        <host id="from" speed="1f"/><host id="to" speed="1f"/>
        <link id="link" bandwidth="125000Bps" latency="5ms"/>
        <route src="from" dst="to" symmetrical="NO"><link_ctn id="link"/></route>
      </zone></platform>)"});
  s4u::Host* const from = engine.host_by_name("from");
  s4u::Host* const to = engine.host_by_name("to");
  s4u::Link* const link = engine.link_by_name("link");

  const std::vector<Offer> offers = random_offers();
  Calendar calendar{engine};
  WireSender sender{calendar, *link, offers};
  std::vector<double> by_comms;
  add_actor(*from, "sender", [&] { send_as_comms(from, to, *link, offers, by_comms); });
  calendar.at(Time{5}, [&] {
    calendar.touch_engine();
    link->set_bandwidth(100'000);
  });
  calendar.run([&] { return by_comms.size() < offers.size(); });

  ASSERT_EQ(sender.arrivals.size(), offers.size());
  ASSERT_EQ(by_comms.size(), offers.size());
  EXPECT_NEAR(by_comms[0], 0.005 + offers[0].size.real() / 125'000, 1e-9);
  for (std::size_t i = 0; i < offers.size(); ++i) {
    ASSERT_NEAR(sender.arrivals[i], by_comms[i], 1e-7) << "packet " << i;
  }
}

}  // namespace
}  // namespace gridq::sim
