#!/usr/bin/env bash
# Runs a command next to a throwaway SLURM of one node. Needs root, slurm-wlm, munge and iproute2.
# Its own namespaces keep it off the network and away from any real SLURM on this machine,
# and end its daemons with the command.
set -euo pipefail
if [ $$ != 1 ]; then
  exec unshare --net --pid --fork --kill-child --mount-proc bash "$0" "$@"
fi

ip link set lo up
ip address add 127.0.0.2/8 dev lo # getaddrinfo ignores IPv4 if 127.0.0.1 is the only address
home=/etc/slurm
mount -t tmpfs -o mode=755 slurm $home
node=$(hostname --short)
printf '%s\n' >$home/slurm.conf \
  ClusterName=lowdim SlurmUser=root "SlurmctldHost=$node(127.0.0.1)" \
  AuthInfo=socket=$home/munge.socket StateSaveLocation=$home SlurmdSpoolDir=$home/spool \
  SlurmctldPidFile=$home/controller.pid SlurmdPidFile=$home/node.pid \
  CommunicationParameters=NoCtldInAddrAny,NoInAddrAny ProctrackType=proctrack/linuxproc \
  SelectType=select/cons_tres SelectTypeParameters=CR_CPU_Memory \
  SlurmdParameters=config_overrides SchedulerParameters=batch_sched_delay=0 \
  "NodeName=$node NodeAddr=127.0.0.1 CPUs=4 RealMemory=8000" \
  "PartitionName=test Nodes=$node Default=YES"

mungekey --create --keyfile=$home/munge.key
munged --key-file=$home/munge.key --socket=$home/munge.socket --pid-file=$home/munge.pid \
  --log-file=$home/munge.log --seed-file=$home/munge.seed
slurmctld -L $home/controller.log
slurmd -L $home/node.log
timeout 60 sh -c 'until sinfo --noheader --format=%T | grep -qx idle; do sleep 0.5; done'
"$@"
