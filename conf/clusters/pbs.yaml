# PBS Pro and OpenPBS. To change it, write a file that starts with `extends: pbs`, or --set cluster.KEY=VALUE.
kind: pbs
account:
workers:             # each job; there are as many as the work can use
  queue:
  cores: 1           # a worker on each
  memory: 4GB        # for the whole job
  walltime: 04:00:00
  max: 16
driver:              # the job that `distcomp submit` sends
  queue:
  memory: 4GB
  walltime: 24:00:00
prologue: []         # lines that start every job, such as: module load python
# gpu:               # a pool of its own for the gradient models
#   queue: gpu
#   directives: ["-l ngpus=1"]
#   memory: 16GB
#   max: 4
