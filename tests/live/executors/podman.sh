# shellcheck shell=bash
# Podman with its storage in the present folder, no network, and an image made of busybox.

podman_flags=(--root "$PWD/podman/root" --runroot "$PWD/podman/run" --tmpdir "$PWD/podman/tmp"
  --storage-driver vfs --cgroup-manager cgroupfs --events-backend none --runtime runc)
# A relative parent lies beneath the test's own cgroup.
cgroup_parent=gridq-test-${PWD##*/}
podman_options=(--pull=never --network=none --cgroups=no-conmon --cgroup-parent="$cgroup_parent"
  --ulimit=nofile=1024:1024 --ulimit=nproc=1024:1024)
image=localhost/box

own_podman() { podman "${podman_flags[@]}" "$@"; }
containers() { own_podman ps --all --quiet | wc -l; }
no_containers() { (($(containers) == 0)); }
toml_list() { jq -cn '$ARGS.positional' --args -- "$@"; }

make_image() {
  local program
  mkdir -p podman/image/bin
  cp "$(command -v busybox)" podman/image/bin/
  for program in sh cat echo env sleep tail touch tr; do
    ln -s busybox "podman/image/bin/$program"
  done
  tar -C podman/image -c . |
    own_podman import --quiet --change 'CMD ["echo", "its own command"]' - "$image" >/dev/null
}

# The lines of a resource that runs containers with this Podman.
container_keys() {
  echo "container_runtime = $(toml_list podman "${podman_flags[@]}")"
  echo "container_options = $(toml_list "${podman_options[@]}")"
}

can_run_containers() { own_podman run --rm "${podman_options[@]}" "$image" >/dev/null; }

clean_podman() {
  own_podman rm --all --force --time 0
  find /sys/fs/cgroup -depth -type d -path "*/$cgroup_parent*" -exec rmdir {} +
}
