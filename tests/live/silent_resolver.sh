#!/usr/bin/env bash
# A broker dials a router by a name that the name server never answers for. It needs network and
# mount namespaces of its own.
# shellcheck source=tests/support/helpers.sh
source "$(dirname "$0")/../support/helpers.sh"

ip link set lo up
printf 'nameserver 127.0.0.1\noptions timeout:30 attempts:5\n' >resolv.conf
mount --bind resolv.conf /etc/resolv.conf
python3 -c '
import pathlib, socket
server = socket.socket(type=socket.SOCK_DGRAM)
server.bind(("127.0.0.1", 53))
pathlib.Path("listens").touch()
while server.recv(512):
    pathlib.Path("asked").touch()' &
trap 'kill $!; gridq down 2>/dev/null' EXIT
await test -e listens

grid <<END
[resource.r]
[router.hub]
machine = "far"
address = "hub.example:7400"
[[link]]
between = ["main", "r"]
[[link]]
between = ["main", "hub"]
END
await test -e asked
gridq run -- echo answered
gridq down 2>/dev/null
grep -c stopping "$GRIDQ_DIR/agents/main/log"
