#!/bin/sh
# one_node_slurm.sh COMMAND...: runs a command beside a Slurm cluster of one node, on loopback.
# It needs root, and Debian's slurmctld, slurmd, slurm-client and munge. Nothing outlives it.
set -eu
if [ $$ != 1 ]; then
    exec unshare --fork --pid --uts --mount-proc --kill-child "$0" "$@"
fi
hostname localhost # The daemons listen on the address of this name alone.
home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
chmod 755 "$home"
port=$(shuf -i 20000-30000 -n 1)

export SLURM_CONF="$home/slurm.conf"
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=teaching Nodes=localhost State=UP
END

head -c 128 /dev/urandom >"$home/munge.key"
chmod 600 "$home/munge.key"
munged --force --socket="$home/munge.socket" --key-file="$home/munge.key" \
    --pid-file="$home/munged.pid" --log-file="$home/munged.log" --seed-file="$home/munged.seed"
slurmctld -D >"$home/slurmctld.log" 2>&1 &
slurmd -D >"$home/slurmd.log" 2>&1 &

tries=0
until [ "$(sinfo --noheader --format=%t 2>/dev/null)" = idle ]; do
    if [ $((tries += 1)) = 60 ]; then
        cat "$home"/*.log >&2
        exit 3
    fi
    sleep 0.5
done
"$@"
