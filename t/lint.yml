# For micromamba. Debian 12's ESLint cannot parse today's JavaScript.
channels:
  - conda-forge
dependencies:
  - biome=2.4.10
