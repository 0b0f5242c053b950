# Runs as PID 1 of new mount, PID, cgroup and network namespaces.
# Arguments: user name, user id, home, the systemd binary.
set -eu
name=$1 id=$2 home=$3 systemd=$4
if [ $$ != 1 ]; then
	echo "refusing to mount outside a private namespace" >&2
	exit 1
fi

mount -t tmpfs -o mode=755 tmpfs /run
mount -t tmpfs tmpfs /sys/fs/cgroup
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mount -t tmpfs -o mode=755 tmpfs /var/lib/systemd
ip link set lo up

mkdir -p /run/systemd/system /run/systemd/unit-root /var/lib/systemd/linger "/run/user/$id" "$home"
chmod 700 "/run/user/$id"
chown "$id:$id" "/run/user/$id" "$home" /var/lib/systemd/linger \
	/sys/fs/cgroup /sys/fs/cgroup/cgroup.procs /sys/fs/cgroup/cgroup.subtree_control

{
	echo "$name:x:$id:$id::$home:/bin/sh"
	cat /etc/passwd
} >/run/passwd
mount --bind /run/passwd /etc/passwd

setpriv --reuid "$id" --regid "$id" --clear-groups \
	env -i PATH=/usr/bin:/bin HOME="$home" XDG_RUNTIME_DIR="/run/user/$id" "$systemd" --user &
echo ready

# The test holds the other end. When it closes, even by a crash, PID 1 exits
# and the kernel ends everything in the namespace.
read -r _ || true
