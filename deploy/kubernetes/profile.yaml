# distcomp submit --cluster deploy/kubernetes/profile.yaml --corpus s3://corpora/wiki -o s3://runs/wiki
extends: kubernetes
image: registry.example.org/distcomp:0.2.0
secret: distcomp-s3            # kubectl create secret generic distcomp-s3 --from-env-file=FILE
volume: {claim: distcomp, path: /data}   # from storage.yaml
environment:
  DISTCOMP_DATA: /data/tasks
workers: {cores: 4, memory: 16GB, max: 25}
gpu: {cores: 4, memory: 32GB, max: 2}
