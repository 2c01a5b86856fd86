# A scheduler and workers in containers, over TLS. $DATA is the folder of corpora and runs, and
# user 1000 must be able to write in it.
#
#   DATA=~/data docker compose up --detach --scale worker=4
#   DATA=~/data docker compose run --rm driver --corpus wiki -o run
x-common: &common
  image: distcomp
  build: {context: .., dockerfile: deploy/Dockerfile}
  volumes: ["${DATA:-.}:/data", "keys:/keys"]

services:
  keys:
    <<: *common
    command: [sh, -c, "test -f /keys/key.pem || distcomp certificate /keys"]

  scheduler:
    <<: *common
    command: >-
      dask scheduler --protocol tls
      --tls-ca-file /keys/certificate.pem --tls-cert /keys/certificate.pem --tls-key /keys/key.pem
    environment:
      DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL: 1 hour
    ports: ["127.0.0.1:8787:8787"]
    depends_on:
      keys: {condition: service_completed_successfully}

  worker:
    <<: *common
    command: >-
      dask worker tls://scheduler:8786 --nthreads 1 --memory-limit 4GiB
      --no-dashboard --dashboard-address 127.0.0.1:0
      --tls-ca-file /keys/certificate.pem --tls-cert /keys/certificate.pem --tls-key /keys/key.pem
    environment:
      DASK_DISTRIBUTED__WORKER__MEMORY__PAUSE: "False"
    restart: on-failure
    depends_on: [scheduler]

  driver:
    <<: *common
    profiles: [driver]
    entrypoint: [distcomp, run, --cluster, "tls://scheduler:8786", --set, cluster.certificates=/keys]
    command: [--help]
    depends_on: [scheduler, worker]

volumes:
  keys:
