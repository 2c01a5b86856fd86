# A scheduler and workers in containers, over TLS. $DATA is the folder of corpora and runs, and
# user 1000 must be able to write in it.
#
#   DATA=~/data docker compose up --detach --scale worker=4
#   DATA=~/data docker compose run --rm driver --corpus wiki -o run
x-common: &common
  image: distcomp
  pull_policy: never
  volumes: ["${DATA:-.}:/data", "keys:/keys"]

services:
  # This one builds the image, and the others start after it.
  keys:
    image: distcomp
    build: {context: .., dockerfile: deploy/Dockerfile}
    volumes: ["keys:/keys"]
    command: [sh, -c, "test -f /keys/key.pem || distcomp certificate /keys"]

  scheduler:
    <<: *common
    command: >-
      dask scheduler --protocol tls --preload distcomp.cluster.guard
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
      --no-dashboard --preload distcomp.cluster.guard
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
    environment:
      DASK_DISTRIBUTED__DASHBOARD__LINK: http://127.0.0.1:8787/status
    # Not on the workers: `run` would scale what it depends on back to one container.
    depends_on: [scheduler]

volumes:
  keys:
