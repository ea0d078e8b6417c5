#!/usr/bin/env bash
# Runs job folders through a real single-node Slurm, which it starts on the loopback address and
# stops again. Not one of the default tests. As root on Debian, with labcoder on the PATH:
#
#   apt-get install slurm-wlm munge
#   tests/slurm/try_slurm.sh [BERT]
#
# BERT is a downloaded model or a folder; without it only bag of words is tried. The node declares
# two GPUs that do not exist, so that the script is submitted as it is and trains on the processor.
set -euo pipefail

scratch=$(mktemp -d)
daemons=()
stop() {
    if ((${#daemons[@]})); then
        kill "${daemons[@]}" 2>/dev/null || true
        wait
    fi
    rm -rf "$scratch"
}
trap stop EXIT
chmod 755 "$scratch"
cd "$scratch"
mkdir state spool
touch gpu0 gpu1

export SLURM_CONF=$scratch/slurm.conf
node=$(hostname -s)
# Slurm listens on the address of the host's name.
[[ $(getent ahostsv4 "$node") == 127.* ]] || { echo "$node is not the loopback address."; exit 1; }
cat >slurm.conf <<END
ClusterName=trial
SlurmctldHost=$node(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/munge
AuthInfo=socket=$scratch/munge.socket
SlurmUser=root
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
ProctrackType=proctrack/linuxproc
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName=$node NodeAddr=127.0.0.1 CPUs=8 RealMemory=65536 Gres=gpu:2
PartitionName=all Nodes=ALL Default=YES MaxTime=INFINITE State=UP
END
echo "Name=gpu File=$scratch/gpu[0-1]" >gres.conf

mungekey --create --keyfile="$scratch/munge.key"
munged --foreground --force --key-file="$scratch/munge.key" --socket="$scratch/munge.socket" \
    --pid-file="$scratch/munge.pid" --seed-file="$scratch/munge.seed" 2>munged.log &
daemons+=($!)
sleep 1
slurmctld -D 2>slurmctld.log &
daemons+=($!)
slurmd -D 2>slurmd.log &
daemons+=($!)
for _ in $(seq 30); do
    [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]] && break
    sleep 1
done
[[ $(sinfo --noheader --format=%T) == idle ]] || { cat ./*.log; exit 1; }
sinfo --version

try() {
    local name=$1
    shift
    labcoder train study "$@" --job-folder "$name"
    (cd "$name" && sbatch --wait train.slurm) || { cat "$name"/*.log; exit 1; }
    tail -n 1 "$name"/*.log
    labcoder import-results study "$name/results"
}

labcoder sample study
try bow --model bow --trials 3
labcoder train study --model bow --trials 3 --validation-only
cmp study/runs/bow-{1,2}/outputs.npy
echo "The run from Slurm has the same outputs as the one trained here."
if (($#)); then
    try bert --model bert --base "$1" --trials 2 --epochs 1
fi
labcoder runs study
