# shellcheck shell=bash
# A Slurm of one node, with its files in the present folder. Source it after helpers.sh.

PATH+=:/usr/sbin:/sbin
export SLURM_CONF=$PWD/cluster/slurm.conf

# Runs a command with only a loopback network, and ends all that it started when it ends.
isolated() {
  local as_user=()
  ((EUID == 0)) || as_user=(--map-current-user --keep-caps)
  # In a chroot the root is no mount point, so only /proc is made private. Slurm resolves no
  # address unless the host has one besides 127.0.0.1.
  unshare "${as_user[@]}" --net --pid --mount --propagation unchanged --kill-child sh -ec '
    mount --make-rprivate /proc
    mount -t proc proc /proc
    ip link set lo up
    ip address add 127.0.0.2/8 dev lo
    exec "$@"' - "$@"
}

node_is_up() { [[ $(sinfo --noheader --partition main --format %a/%t) =~ ^up/(idle|mix|alloc)$ ]]; }

start_controller() {
  slurmctld -D >>cluster/controller.log 2>&1 &
  controller=$!
}

stop_controller() {
  kill "$controller"
  wait "$controller" || true
}

# Its arguments are more lines for slurm.conf.
start_slurm() {
  mkdir -p cluster/{controller,node}
  echo CgroupPlugin=cgroup/v1 >cluster/cgroup.conf
  printf '%s\n' \
    ClusterName=gridq "SlurmctldHost=localhost(127.0.0.1)" Slurm{,d}User="$(id -un)" \
    AuthType=auth/none CredType=cred/none MailProg=/bin/true MessageTimeout=3 \
    StateSaveLocation="$PWD/cluster/controller" SlurmctldPidFile="$PWD/cluster/controller.pid" \
    SlurmdSpoolDir="$PWD/cluster/node" SlurmdPidFile="$PWD/cluster/node.pid" \
    ProctrackType=proctrack/pgid SelectType=select/cons_tres SelectTypeParameters=CR_CPU \
    SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1 \
    SlurmdParameters=config_overrides ReturnToService=2 \
    "NodeName=node NodeAddr=127.0.0.1 NodeHostname=localhost CPUs=8 RealMemory=1000" \
    "PartitionName=main Nodes=node Default=YES" \
    "PartitionName=brief Nodes=node MaxTime=5" "$@" >"$SLURM_CONF"
  start_controller
  slurmd -D -N node >cluster/node.log 2>&1 &
  await node_is_up
}

# A grid with the resource hpc. Its arguments are more lines for the config.
slurm_grid() {
  grid < <(printf '%s\n' '[resource.hpc]' 'executor = "slurm"' 'slurm_poll = "300ms"' "$@")
  await agent_is hpc up
}

stop_hpc() {
  local pid
  pid=$(agent hpc pid)
  kill "-$1" "$pid"
  await gone "$pid"
}

start_hpc() { gridq up --detach 2>/dev/null; }

# Prints a line in the given format for each job that Slurm remembers.
slurm_jobs() { squeue --noheader --array --states all --sort i --format "$1"; }
slurm_has() { (($(squeue --noheader --array --states "$2" | wc -l) == $1)); }
slurm_is_idle() { slurm_has 0 pending,running,completing; }
no_task_folders() { [[ -z $(ls -A state/agents/hpc/slurm) ]]; }

# The next call of sbatch runs the script on standard input, in which $sbatch is the real one.
# Call it before the agent starts, or have called it once before.
intercept_sbatch() {
  cat >next-sbatch
  [[ ! -d bin ]] || return 0
  mkdir bin
  cat >bin/sbatch <<EOS
#!/bin/bash
cd "$PWD" && sbatch=$(command -v sbatch)
mv next-sbatch this-sbatch 2>/dev/null || exec "\$sbatch" "\$@"
source this-sbatch
EOS
  chmod +x bin/sbatch
  PATH=$PWD/bin:$PATH
}
