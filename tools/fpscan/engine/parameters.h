#pragma once

namespace edgeutils::fpscan {

// Every number that decides what is a flood, who is a user and which rule is best. fpscan(1) states
// the model in which they stand. A test halves and doubles each, and requires that it matters.
struct Parameters {
  // What a flood is.

  // Packets. Fewer are a burst, over before a rule could help.
  double least_packets = 100;
  // Requests. One person can cause a hundred by opening a few pages.
  double least_requests = 300;
  // Packets a second. The scans that reach every address on the internet stay below it.
  double least_rate = 10;
  // Of the victim's traffic while the flood lasts, in count or in bytes. Less is no burden.
  double least_share = 0.1;
  // Of the whole flood. A smaller vector is not worth the risk of one more rule.
  double least_vector = 0.005;
  // Traffic has surged if its odds against the rest have grown so many times. Odds stay the same
  // when all traffic grows together.
  double surge = 4;
  // The choices for each condition of a pattern. Evidence must outweigh the number of patterns.
  double choices = 100;
  // Packets a second. At this rate each further `least_packets` count as one more sender.
  double heavy_rate = 1000;
  // Requests a second. Crawlers and back ends that mean no harm stay near or below it.
  double heavy_request_rate = 50;

  // What users send. A front end grades each condition and each kind of traffic on this scale.

  double rare = 0.005;     // No ordinary program sends it in bulk, as with a SYN without options.
  double uncommon = 0.04;  // Some programs send it, as with one length.
  double common = 0.2;     // Many do, as with one initial window. Also the share of handshakes.
  // Bytes. Voice, games and acknowledgements are smaller, and may well be all of one length.
  double small_packet = 250;
  // Bytes. So many at the start of a payload may be a protocol's own header, which all users send.
  double protocol_header = 4;

  // Who is a user.

  // So many senders do not pick the same port or payload unless one program drives them.
  double crowd = 8;
  // Packets. A flow needs so many to show that it behaves as a stream.
  double shortest_stream = 4;
  // Seconds. A resolver that was served so long before a flood is no part of it.
  double seniority = 2;
  // One crawler's addresses lie in at most so many networks. Bots that borrow its name do not.
  double crawler_networks = 32;

  // Which rule is best.

  // A condition describes a vector if it holds for this share. The rest may be other traffic.
  double stray_share = 0.1;
  // The share of a service's clients that a block may be expected to hit.
  double tolerable_harm = 0.01;
  // Hitting 1% of the clients is as bad as missing this many percent of the flood.
  double harm_cost = 10;
  // The share of the flood that is worth giving up for one condition less.
  double length_cost = 0.001;
  // What is known of users in general weighs as much as this many clients that were seen.
  double prior_clients = 3;
  // What a rule is worth if it rests on the users that were seen, beside one on what no user sends.
  // A challenge or a limit is worth its cube.
  double lesser_worth = 0.4;
};

}  // namespace edgeutils::fpscan
