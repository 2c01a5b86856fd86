# A disk that every pod sees, for corpora, runs and tasks that are not in S3.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: distcomp
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 200Gi
