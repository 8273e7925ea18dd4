# shellcheck shell=bash
# A broker, a router and two resources, each in a network namespace of its own. The broker's link
# carries 10 Mbit/s. Source it after helpers.sh, and call `remove_hosts` at the end.
hosts=(main hub far-1 far-2)

on() { GRIDQ_MACHINE=$1 ip netns exec "gridq-$$-$1" "${@:2}"; }

remove_hosts() {
  gridq down 2>/dev/null || true
  for host in "${hosts[@]}"; do ip netns delete "gridq-$$-$host" 2>/dev/null || true; done
}

start_hosts() {
  for host in "${hosts[@]}"; do ip netns add "gridq-$$-$host"; done
  on hub ip link add switch type bridge
  on hub ip address add 10.9.0.1/24 dev switch
  on hub ip link set switch up
  local number=1
  for host in main far-1 far-2; do
    on hub ip link add "$host" type veth peer name wire netns "gridq-$$-$host"
    on hub ip link set "$host" master switch up
    on "$host" ip address add "10.9.0.$((++number))/24" dev wire
    on "$host" ip link set wire up
  done
  on main tc qdisc add dev wire root tbf rate 10mbit burst 16kb latency 2s
  on hub tc qdisc add dev main root tbf rate 10mbit burst 16kb latency 2s

  cat >grid.toml <<EOF
broker.main.machine = "main"
router.hub = { machine = "hub", address = "10.9.0.1:7400" }
resource.far-1.machine = "far-1"
resource.far-2.machine = "far-2"
link = [{ between = ["hub", "main"] }, { between = ["hub", "far-1"] }, { between = ["hub", "far-2"] }]
EOF
  for host in "${hosts[@]}"; do on "$host" gridq up grid.toml --detach 2>/dev/null; done
  await agent_is far-1 up
  await agent_is far-2 up
}

bytes_sent() { on main tc -s -j qdisc show dev wire | jq '.[0].bytes'; }
has_sent() { (($(bytes_sent) > $1)); }
