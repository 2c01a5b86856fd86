# A site's profile: distcomp submit thesis --corpus ukwac/ -o run --cluster deploy/slurm/profile.yaml
extends: slurm
account: linguistics
interface: ib0
prologue:
  - module load python/3.11
workers: {queue: normal, cores: 8, memory: 32GB, walltime: "04:00:00", max: 12}
driver: {queue: long, memory: 8GB, walltime: "2-00:00:00"}
gpu: {queue: gpu, directives: [--gres=gpu:1], cores: 4, memory: 32GB, max: 4}
