# For micromamba. The MySQL that t/support/mysql.py runs.
channels:
  - conda-forge
dependencies:
  - mysql-server=9.6
