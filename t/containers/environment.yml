# For micromamba. The programs that judge the compose file and the Kubernetes manifest.
channels:
  - conda-forge
dependencies:
  - docker-compose=5.5
  - etcd=3.4
  - kubernetes-client=1.34
  - kubernetes-server=1.34
