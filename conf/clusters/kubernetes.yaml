# A DaskJob for the Dask operator. Write a file that starts with `extends: kubernetes`.
kind: kubernetes
image: distcomp:latest   # built from deploy/Dockerfile, and pushed where the cluster can pull it
namespace: default
secret:                  # a Secret of environment variables, such as AWS_ACCESS_KEY_ID
workers:                 # each pod; there are as many as the work can use
  cores: 1
  memory: 4GB
  max: 16
driver:
  memory: 4GB
patience: 30m            # for the first pods to start
# volume:                # a ReadWriteMany claim, for corpora and runs that are not in S3
#   claim: distcomp
#   path: /data
# gpu:                   # pods with one nvidia.com/gpu each, for the gradient models
#   memory: 16GB
#   max: 4
